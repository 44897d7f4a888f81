from memvault.client.library.connection import Connection
from memvault.domain.errors import Damaged, InvalidInput
from memvault.domain.merkle import is_consistent
from memvault.protocol.checkpoints import CHECKPOINT, Checkpoint
from memvault.store.signing import is_signed_by


class Witnessing(Connection):
    def checkpoint(self, *, since: Checkpoint | None = None) -> Checkpoint:
        """A signed checkpoint. Raises `Damaged` unless the ledger has only grown `since` an earlier one.

        The proof is checked here, so a server's word is not taken for it.
        """
        if since and not _is_signed(since):
            raise InvalidInput("since: this checkpoint's signature does not hold, so it has been changed.")
        reply = self._call(CHECKPOINT, since_size=since and since.size)
        now = reply.checkpoint
        if not _is_signed(now):
            raise Damaged("The signature on the vault's checkpoint does not hold.")
        if since is None:
            return now
        if now.public_key != since.public_key:
            raise Damaged("This is another vault than the one that signed the earlier checkpoint.")
        if now.size < since.size:
            raise Damaged(f"The vault was rolled back: it had {since.size:,} entries, and has {now.size:,}.")
        proof = [bytes.fromhex(node) for node in reply.consistency]
        if not is_consistent(since.size, bytes.fromhex(since.root), now.size, bytes.fromhex(now.root), proof):
            raise Damaged(
                f"The vault was rewritten: its first {since.size:,} entries are not what they were."
            )
        return now


def _is_signed(checkpoint: Checkpoint) -> bool:
    return is_signed_by(checkpoint.public_key, checkpoint.signed_bytes(), checkpoint.signature)
