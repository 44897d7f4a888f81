"""What the owner has withheld, apart from the thing itself, so that it can outlive a restore."""

from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.entry import Record
from memvault.domain.source import Source


class Restriction(Record):
    """How far one token, source, memory, event or action is withheld.

    The ledger holds one for a revoked passage and for what a restore took away, under its place and marks.
    """

    entry_kind = "restriction"

    subject: str
    place: str | None = None
    marks: tuple[str, ...] = ()
    """Keyed hashes of a passage, or of a file's first ones, by which it is known wherever it lies by then."""
    revoked: bool = False
    on_hold: bool = False
    sensitivity: Sensitivity = Sensitivity.LOW
    domain: Domain = Domain.SHARED
    chosen: tuple[str, ...] = ()

    def applied_to(self, source: Source) -> Source:
        """It only ever withholds more."""
        raised = {
            name: getattr(self, name)
            for name in ("sensitivity", "domain")
            if getattr(self, name).rank > getattr(source, name).rank
        }
        newly_chosen = (name for name in raised if name in self.chosen and name not in source.chosen)
        return source.but(
            **raised,
            chosen=(*source.chosen, *newly_chosen),
            revoked=source.revoked or self.revoked,
            on_hold=source.on_hold or self.on_hold,
        )
