"""The library's methods for checkpoints."""

from functools import cached_property
from typing import Any

from memvault.client.connection import Connection
from memvault.client.contact import history_watch, servers
from memvault.client.history import HistoryWatch
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.errors import Damaged, InvalidInput
from memvault.features.proofs.api import CHECKPOINT, Acceptance, Accepted, Checkpoint
from memvault.hook.witness import Witness, discrepancy, is_signed
from memvault.text.secrets.finding import mask_secrets


class WitnessMethods(Connection):
    """The part of `Vault` that holds a server to the history that this client has seen."""

    def checkpoint(self, *, since: Checkpoint | None = None) -> Checkpoint:
        """A signed checkpoint. Raises `Damaged` unless the ledger has only grown `since` an earlier one.

        The proof is checked here, so a server's word is not taken for it.
        """
        earlier = since.model_dump() if since else None
        if earlier and not is_signed(earlier):
            raise InvalidInput("since: this checkpoint's signature does not hold, so it has been changed.")
        reply = self.call(CHECKPOINT, since_size=since and since.size)
        if problem := discrepancy(earlier, reply.model_dump()):
            raise Damaged(problem)
        return reply.checkpoint

    def accept_history(self) -> Acceptance:
        """Trust this server and the agents' as they are now, where they contradict what this client saw."""
        home, accepted = self.settings.home, []
        for url, backend in servers(home, self.backend):
            watch = history_watch(home, backend)
            watch.keep_up()
            if alarm := Witness(str(home), url).seen().alarm:
                resending = watch.accept()
                accepted.append(Accepted(server=mask_secrets(url), problem=alarm, events_to_resend=resending))
        return Acceptance(accepted=tuple(accepted))

    def call(self, operation: Operation[RequestT, ReplyT], **fields: Any) -> ReplyT:
        reply = super().call(operation, **fields)
        self._watch.after_call(outdates_clients=operation.outdates_clients)
        return reply

    @cached_property
    def _watch(self) -> HistoryWatch:
        return history_watch(self.settings.home, self.backend)
