"""A restore's announcement of itself, by which clients tell it from a silent rollback."""

from memvault.domain.entry import Record
from memvault.domain.statements import restoration_statement


class Restoration(Record):
    entry_kind = "restoration"

    backup: str
    entries: int
    """How many the backup held."""
    at_micros: int
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        return restoration_statement(self.backup, self.entries, self.at_micros)
