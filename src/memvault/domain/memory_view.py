"""How a memory is shown, in every reply that holds one."""

from enum import StrEnum

from pydantic import AwareDatetime

from memvault.domain.claim import Confidence, Relation
from memvault.domain.classification import Reliability
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Withdrawal
from memvault.domain.operation import Reply
from memvault.domain.reading import Locator


class Citation(Reply):
    """A quote, and where it stands."""

    source: str
    source_id: str
    snapshot: str
    """The SHA-256 of the source's bytes."""
    locator: Locator
    quote: str


class ClaimView(Reply):
    """What a claim shows besides its text."""

    subject: str
    key: str
    value: str
    type: str
    confidence: Confidence
    entities: tuple[str, ...] = ()
    relations: tuple[Relation, ...] = ()
    uncertainty: str | None = None
    expires_at: AwareDatetime | None = None
    superseded_by: str | None = None
    merged_into: str | None = None
    """An earlier claim of the same value, which this one supports."""
    derived_from: tuple[str, ...] = ()


class Conflict(Reply):
    """The other side of a conflict."""

    id: str
    text: str
    value: str
    reliability: Reliability
    citations: tuple[Citation, ...]
    preferred: bool
    rule: str


class MemoryView(Reply):
    """A memory, as one caller may see it."""

    id: str
    text: str
    status: Freshness
    citations: tuple[Citation, ...]
    context: tuple[str, ...] = ()
    """The title and headings above a passage."""
    speaker: str | None = None
    reliability: Reliability
    valid_from: AwareDatetime
    valid_to: AwareDatetime | None = None
    recorded_at: AwareDatetime
    withdrawal: Withdrawal | None = None
    replaced_by: str | None = None
    """A later memory on the same matter. Unless this one has ended, that is only likely."""
    claim: ClaimView | None = None
    """Absent for a passage."""
    conflicts: tuple[Conflict, ...] = ()


class Disposition(StrEnum):
    """What recall did with a memory."""

    SERVED = "served"
    MERGED = "merged"
    LEFT_OUT = "left_out"


class Considered(Reply):
    """A memory that recall looked at, and why it was served or not."""

    id: str
    text: str
    verdict: Disposition
    reason: str
