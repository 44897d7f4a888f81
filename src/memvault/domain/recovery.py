"""What the vault keeps of damage, backups, restores and loaded exports. None of it is content."""

from pydantic import AwareDatetime, Field

from memvault.domain.entry import Record
from memvault.domain.statements import restoration_statement
from memvault.domain.value import Value

WAY_OUT = "Run `memvault mend`."


class Loss(Record):
    """Entries that the owner has given up. What they withheld stays withheld, and is no longer warned of."""

    entry_kind = "loss"

    positions: tuple[int, ...]
    names: tuple[str, ...]
    """As `Findings.withheld` has them."""


class Findings(Value):
    """What the last survey of the ledger found, and the snapshot files that have failed since."""

    entries: tuple[int, ...] = ()
    keys: tuple[str, ...] = ()
    """Those of the vault itself. Any other shows as its subject's entries."""
    files: tuple[str, ...] = ()
    withheld: dict[str, int] = Field(default_factory=dict)
    """By subject, or by `record_name`: the last position at which its entries are not read."""
    given_up: dict[str, int] = Field(default_factory=dict)
    """The same, for good."""
    unreadable: frozenset[int] = frozenset()
    """The entries that do not open, given up or not."""
    stamp: str = ""
    """New whenever what is withheld changes. A projection is valid under one stamp only."""

    def hides(self, subject: str, kind: str, position: int) -> bool:
        return (
            position in self.unreadable
            or position <= _reach(self.withheld, subject, kind)
            or position <= self.given_up_through(subject, kind)
        )

    def withholds(self, subject: str, kind: str) -> bool:
        """Whether a version of this record waits to be mended."""
        return bool(_reach(self.withheld, subject, kind))

    def lacks(self, subject: str, kind: str) -> bool:
        """Whether a version of this record waits to be mended, or was given up."""
        return self.withholds(subject, kind) or bool(self.given_up_through(subject, kind))

    def subjects_lacking(self, kind: str) -> list[str]:
        names = (name.partition(" ") for name in (*self.withheld, *self.given_up))
        return [subject for subject, _, its_kind in names if its_kind == kind]

    def given_up_through(self, subject: str, kind: str) -> int:
        return _reach(self.given_up, subject, kind)


def record_name(subject: str, kind: str) -> str:
    return f"{subject} {kind}"


def _reach(positions: dict[str, int], subject: str, kind: str) -> int:
    return max(positions.get(subject, 0), positions.get(record_name(subject, kind), 0)) if positions else 0


class Restoration(Record):
    """A restore's announcement of itself, by which clients tell it from a silent rollback."""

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
    """A note that the entries before it came from an export."""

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
