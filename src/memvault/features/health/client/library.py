"""The library's methods for a vault's health, to which the client adds what only it knows."""

from memvault.errors import Unavailable
from memvault.features.health.api import DOCTOR, STATUS, Check, DoctorReply, StatusReply
from memvault.features.proofs.client import WitnessMethods


class HealthMethods(WitnessMethods):
    """The part of `Vault` that says what needs the owner."""

    def status(self) -> StatusReply:
        """What the vault holds, its waiting jobs, and what needs its owner."""
        own, reply = self._watch.warnings(), self.call(STATUS)
        return reply.model_copy(update={"warnings": (*own, *reply.warnings)})

    def doctor(self) -> DoctorReply:
        """Check the vault and this machine's agents, and fetch the embedder if it is absent."""
        from memvault.client.setup.checks import client_checks, history_checks

        self._watch.has_warned = True  # One of the checks says it.
        home = self.settings.home
        try:
            checks = (
                *self.call(DOCTOR).checks,
                *client_checks(home),
                *history_checks(home, self.backend),
            )
        except Unavailable as cause:
            if not self.backend.url:
                raise
            checks = (Check(name="server", ok=False, detail=str(cause)), *client_checks(home))
        return DoctorReply(ok=all(check.ok for check in checks), checks=checks)
