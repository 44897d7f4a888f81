"""A restore's announcement of itself, by which clients tell it from a silent rollback.

What the ledger keeps of having been loaded from an export. None of it is content.
"""

from pydantic import AwareDatetime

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


class Loaded(Record):
    """The entries before this one came from an export."""

    entry_kind = "loaded"

    public_key: str
    """Of the vault that was exported. This vault checked its attestations, and signed them again."""
    checksums_sha256: str


class LeftOut(Record):
    """Holds the place of an entry that stayed with the exported vault, since records name positions."""

    entry_kind = "left_out"

    kind: str


GAP = LeftOut(kind="damaged")
"""In place of an entry that damage kept out of the export."""


class BackupFolder(Record):
    """A folder that holds keys of this vault, and that a purge must therefore reach."""

    entry_kind = "backup_folder"

    path: str
    identity: str | None = None
    """What the folder calls itself, since two drives may take turns at one path. Format 1 gave it none."""
    inode: int | None = None
    """Of the file that says so. By it, a folder that was moved is told from a copy."""
    retired: bool = False
    """The owner says that it is destroyed, or it is known by another record now."""


class PulledCopy(Record):
    """A backup folder on a client. No purge can reach it, so it learns of them when it next pulls."""

    entry_kind = "pulled_copy"

    client: str
    path: str
    knows_through: int
    """It holds no key that a purge up to this position destroyed."""
    pulled_at: AwareDatetime | None = None
    retired: bool = False
