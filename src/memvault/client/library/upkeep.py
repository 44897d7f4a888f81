from collections.abc import Sequence

from memvault.client.library.witnessing import Witnessing
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import Role
from memvault.domain.errors import Unavailable
from memvault.domain.uses import Use
from memvault.protocol import upkeep
from memvault.protocol.projections import PROJECTIONS, RESYNC, ProjectionsReply, ProjectionStatus
from memvault.protocol.provider import PAUSE, PROVIDER, ProviderReply
from memvault.protocol.tokens import CREATE_TOKEN, LIST_TOKENS, REVOKE_TOKEN, NewToken, TokenInfo, TokensReply


class Upkeep(Witnessing):
    def create_token(
        self,
        name: str,
        *,
        owner: bool = False,
        workspaces: Sequence[str] = (),
        max_sensitivity: Sensitivity | str | None = None,
        role: Role | str = Role.READER,
        domains: Sequence[Domain | str] = (),
        uses: Sequence[Use | str] = (),
        write: bool = False,
        agent: bool = False,
        curate: bool = False,
    ) -> NewToken:
        """An owner's token, or one that recalls from `workspaces` and, with `write`, proposes claims."""
        return self._call(
            CREATE_TOKEN,
            name=name,
            owner=owner,
            workspaces=workspaces or ([] if owner or agent or role == Role.CODING else [self.workspace]),
            max_sensitivity=max_sensitivity,
            role=role,
            domains=domains,
            uses=uses,
            write=write,
            agent=agent,
            curate=curate,
        )

    def list_tokens(self) -> TokensReply:
        """Every token, without its secret."""
        return self._call(LIST_TOKENS)

    def revoke_token(self, name: str) -> TokenInfo:
        """It is refused from the next request on."""
        return self._call(REVOKE_TOKEN, name=name)

    def status(self) -> upkeep.StatusReply:
        """What the vault holds, its waiting jobs, and what needs its owner."""
        own, reply = self._history_warnings(), self._call(upkeep.STATUS)
        return reply.model_copy(update={"warnings": (*own, *reply.warnings)})

    def doctor(self) -> upkeep.DoctorReply:
        """Check the vault and this machine's agents, and fetch the embedder if it is absent."""
        from memvault.client.setup.checks import client_checks, history_checks

        self._has_warned = True  # One of the checks says it.
        home = self.settings.home
        try:
            checks = (
                *self._call(upkeep.DOCTOR).checks,
                *client_checks(home),
                *history_checks(home, self.backend),
            )
        except Unavailable as cause:
            if not self.backend.url:
                raise
            checks = (upkeep.Check(name="server", ok=False, detail=str(cause)), *client_checks(home))
        return upkeep.DoctorReply(ok=all(check.ok for check in checks), checks=checks)

    def verify(self) -> upkeep.VerifyReply:
        """Check the chain, every snapshot and every citation."""
        return self._call(upkeep.VERIFY)

    def run_jobs(self, *, retry: bool = False) -> upkeep.RunJobsReply:
        """Run the jobs of every workspace until none is waiting."""
        reply = self.backend.call(upkeep.RUN_JOBS, upkeep.RunJobsRequest(retry=retry))
        while reply.remaining:
            reply = self.backend.call(upkeep.RUN_JOBS, upkeep.RunJobsRequest())
        return reply

    def rebuild(self) -> upkeep.RebuildReply:
        """Make the search index again from the ledger."""
        return self._call(upkeep.REBUILD)

    def list_projections(self) -> ProjectionsReply:
        """Each projection, and how far it lags behind the ledger."""
        return self._call(PROJECTIONS)

    def resync(self, name: str) -> ProjectionStatus:
        """Bring a projection in line with the ledger. An outside one goes on in the server's background."""
        return self._call(RESYNC, name=name)

    def provider_status(self) -> ProviderReply:
        """The provider, its usage, and what holds it up."""
        return self._call(PROVIDER)

    def pause_provider(self, paused: bool = True) -> ProviderReply:
        """While it is paused, nothing is sent to it and its jobs wait."""
        return self._call(PAUSE, paused=paused)
