"""One ledger entry, opened to an outsider."""

from memvault.domain.fields import Sha256, Size
from memvault.domain.operation import Reply


class DisclosedEntry(Reply):
    """A ledger row as it is stored, the key that opens it, and its way up to the checkpoint's root."""

    position: Size
    recorded_at: Size
    kind: str
    subject: str
    workspace: str | None
    parent: str | None
    replaces: Size | None
    write_key: bytes | None
    previous_hash: Sha256
    sealed: bytes
    key: Sha256
    inclusion: tuple[Sha256, ...] = ()
