import logging
import time
from contextlib import suppress
from typing import Any

from memvault.client import contact
from memvault.client.connection import Connection
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.errors import Damaged, InvalidInput, MemvaultError
from memvault.features.proofs.api import CHECKPOINT, Acceptance, Accepted, Checkpoint
from memvault.hook.witness import CHECK_SECONDS, Witness, discrepancy, is_signed
from memvault.text.secrets.finding import mask_secrets

logger = logging.getLogger(__name__)


class WitnessMethods(Connection):
    """The part of `Vault` that holds a server to the history that this client has seen."""

    _has_warned = False
    _next_look = 0.0
    """On the monotonic clock. Until then, an ordinary call costs nothing more."""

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
        for url, backend in contact.servers(home, self.backend):
            contact.keep_up(home, backend)
            if alarm := Witness(str(home), url).seen().alarm:
                resending = contact.accept(home, url, backend)
                accepted.append(Accepted(server=mask_secrets(url), problem=alarm, events_to_resend=resending))
        return Acceptance(accepted=tuple(accepted))

    def call(self, operation: Operation[RequestT, ReplyT], **fields: Any) -> ReplyT:
        reply = super().call(operation, **fields)
        if operation.outdates_clients:
            self._keep_up()
        if self.backend.url and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + CHECK_SECONDS
            self._look(Witness(str(self.settings.home), self.backend.url))
        return reply

    def _look(self, witness: Witness) -> None:
        if witness.is_due():
            self._keep_up()
        if not self._has_warned and (warning := witness.warning()):
            self._has_warned = True
            logger.warning("memvault: %s", warning)

    def _keep_up(self) -> None:
        with suppress(MemvaultError):  # The caller's own operation succeeded. `doctor` reports this.
            contact.keep_up(self.settings.home, self.backend)

    def _history_warnings(self) -> tuple[str, ...]:
        """For a caller that shows them itself, so they are not logged too."""
        self._has_warned = True
        self._keep_up()
        witnesses = contact.witnesses(self.settings.home, self.backend).values()
        return tuple(dict.fromkeys(filter(None, (witness.warning() for witness in witnesses))))
