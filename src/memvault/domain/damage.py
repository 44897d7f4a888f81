"""What is known to be damaged, and what is withheld on that account. None of it is content."""

from pydantic import Field

from memvault.domain.entry import Record
from memvault.domain.value import Value

WAY_OUT = "Run `memvault mend`."


class Loss(Record):
    """The owner has given these entries up. What they withheld stays withheld, and is no longer warned of."""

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
