"""What the ledger keeps of forgetting and withholding. None of it is content."""

from pydantic import AwareDatetime

from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.entry import Record
from memvault.domain.reading import Locator
from memvault.domain.source import Source
from memvault.domain.statements import canonical_json
from memvault.domain.value import Value

WITHHELD = "[withheld]"


def section_withheld(locator: Locator) -> Locator:
    """As it is shown while its heading repeats revoked words. It still names the same place."""
    return locator.model_copy(update={"section": WITHHELD})


class WordHashes(Value):
    """Keyed hashes, by which forgotten or revoked words are known in what arrives later."""

    marks: tuple[str, ...]
    openings: tuple[str, ...]
    file: str | None = None
    """Of the name of the file that they made up, if that went whole."""


class Purge(Record):
    """A note that the keys of these subjects were destroyed, so that their earlier entries cannot be read."""

    entry_kind = "purge"

    target: str
    subjects: tuple[str, ...]
    bars: tuple[str, ...] = ()
    words: WordHashes | None = None
    remaining: tuple[str, ...] = ()
    """The sources that were known to have some of the words, and kept them."""
    decided_by: str
    is_expiry: bool = False
    """Retention took raw material alone, so the search index holds nothing of it."""


class Revocation(Record):
    """The words that were withheld with `target`. It counts for as long as that is revoked."""

    entry_kind = "revocation"

    target: str
    words: WordHashes


class Tombstone(Record):
    """Marks what must not come back unasked. Its subject is a keyed hash of a place, bytes or a session."""

    entry_kind = "bar"

    lifted: bool = False


class Certificate(Record):
    """The signed account of a purge."""

    entry_kind = "certificate"

    purge: str
    target: str
    position: int
    chain_hash: str
    keys_destroyed: int
    outstanding: tuple[str, ...]
    """Copies that could not be reached, and what clears each."""
    issued_at: AwareDatetime
    public_key: str
    signature: str = ""

    def signed_bytes(self) -> bytes:
        return canonical_json(self.model_dump(mode="json", exclude={"signature"}))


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
