from collections.abc import Mapping, Sequence

from memvault.client.connection import Connection
from memvault.core.vault import api as upkeep
from memvault.core.vault.api import (
    CONFIRM_CLOCK,
    PAUSE,
    PROJECTIONS,
    PROVIDER,
    RESYNC,
    SET_POLICY,
    SHOW_CLOCK,
    SHOW_POLICY,
    ClockReply,
    PolicyReply,
    ProjectionsReply,
    ProjectionStatus,
    ProviderReply,
)
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import Role
from memvault.domain.freshness import Use
from memvault.errors import Unavailable
from memvault.features.access.api import (
    CREATE_TOKEN,
    LIST_TOKENS,
    REVOKE_TOKEN,
    NewToken,
    TokenInfo,
    TokensReply,
)
from memvault.features.proofs.client.witnessing import Witnessing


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


class Policies(Connection):
    def policy(self) -> PolicyReply:
        """Retention, classification and the pages' switches, as the ledger holds them."""
        return self._call(SHOW_POLICY)

    def set_policy(
        self,
        values: Mapping[str, str | float | bool] | None = None,
        *,
        rules: Sequence[Mapping[str, str]] = (),
        lift: Sequence[str] = (),
    ) -> PolicyReply:
        """`values` and `rules` are written as the settings are. `lift` removes the rules for these paths."""
        as_text = {name: str(value) for name, value in (values or {}).items()}  # JSON has no `inf`.
        return self._call(SET_POLICY, values=as_text, rules=rules, lift=lift)

    def clock(self, *, confirm: bool = False) -> ClockReply:
        """The vault's clock, and any doubt about it. `confirm` says that it is right."""
        return self._call(CONFIRM_CLOCK if confirm else SHOW_CLOCK)
