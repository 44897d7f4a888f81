"""What the ledger keeps of having been loaded from an export. None of it is content."""

from memvault.domain.entry import Record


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
