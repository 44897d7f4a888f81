from datetime import timedelta, timezone
from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.contract import Right
from memvault.domain.fields import Line, Moment, Name, NoteText, ValueText
from memvault.domain.names import CORE_TYPES
from memvault.domain.query import Query
from memvault.protocol.base import DecisionRequest, Operation, Reply, WriteRequest
from memvault.protocol.memories import MemoryView


class DatedRequest(WriteRequest):
    valid_from: Name | None = None
    """A time, or words such as `yesterday` or `last Friday`."""
    valid_to: Name | None = None
    utc_offset_minutes: int = Field(0, gt=-1440, lt=1440)
    """The caller's zone, in which such words are read."""

    @property
    def zone(self) -> timezone:
        return timezone(timedelta(minutes=self.utc_offset_minutes))


class RememberRequest(DatedRequest):
    text: NoteText
    subject: Name | None = None
    key: Name | None = None
    value: ValueText | None = None
    type: Name = CORE_TYPES[0]
    said_at: Moment | None = None
    """When the text was said, if not now. Relative dates count from here, in this time's zone."""
    cites: Name | None = None
    """The id of a passage that the claim rests on. Without one, the owner's text is its own evidence."""
    quote: Line | None = None
    """The part of that passage. Defaults to all of it."""
    as_agent: bool = False
    """Go through admission even with an owner's token."""
    session: Name | None = None
    """An agent's own id for its session, where the owner's words for this claim are looked for first."""
    replaces: tuple[Name, ...] = Field((), max_length=20)
    """The ids of memories that it supersedes."""
    reliability: Reliability | None = None
    sensitivity: Sensitivity | None = None
    domain: Domain | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        absent = [name for name in ("subject", "key", "value") if getattr(self, name) is None]
        if 0 < len(absent) < 3:
            raise ValueError(f"a claim needs its {' and '.join(absent)} too")
        if self.quote and not self.cites:
            raise ValueError("a quote needs `cites`, the passage that it is from")
        if self.cites and (self.sensitivity or self.domain or self.said_at):
            raise ValueError(
                "a claim that cites a passage takes its sensitivity, domain and said_at from there"
            )
        return self


class DeriveRequest(WriteRequest):
    query: Query
    text: NoteText
    subject: Name
    key: Name
    value: ValueText
    type: Name = CORE_TYPES[0]


class CorrectRequest(DatedRequest, DecisionRequest):
    """Without `valid_from`, the old memory never was true. With it, the old one held until then."""

    id: Name
    value: ValueText | None = None
    """For a claim."""
    text: NoteText | None = None
    """For a passage; for a claim, its new statement."""
    reason: Line | None = None


class RetractRequest(DecisionRequest):
    id: Name
    reason: Line | None = None


class WriteOutcome(StrEnum):
    ADMITTED = "admitted"
    WAITING = "waiting"
    PENDING_VERIFICATION = "pending_verification"
    REJECTED = "rejected"


class WriteReply(Reply):
    outcome: WriteOutcome
    id: str
    reasons: tuple[str, ...] = ()
    memories: tuple[MemoryView, ...]
    superseded: tuple[MemoryView, ...] = ()
    notices: tuple[str, ...] = ()


REMEMBER = Operation(
    "remembering", "POST", "/v1/remember", Right.WRITE, RememberRequest, WriteReply, "Keep a note or a claim"
)
DERIVE = Operation(
    "remembering",
    "POST",
    "/v1/derive",
    Right.WRITE,
    DeriveRequest,
    WriteReply,
    "Keep a claim that rests on a query",
)
CORRECT = Operation(
    "correcting", "POST", "/v1/correct", Right.MANAGE, CorrectRequest, WriteReply, "Correct a memory"
)
RETRACT = Operation(
    "correcting", "POST", "/v1/retract", Right.MANAGE, RetractRequest, WriteReply, "Retract a memory"
)
