"""Memory's operations: writing and correcting, history, review, and rulings on names and types."""

from datetime import timedelta, timezone
from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from memvault.domain.claim import Attestation, CandidateState
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.contract import Right
from memvault.domain.fields import Line, Moment, Name, NoteText, ValueText
from memvault.domain.memory_view import MemoryView
from memvault.domain.names import CORE_TYPES, Cardinality, RulingKind, RulingState, TypeStage
from memvault.domain.operation import (
    DecisionRequest,
    Operation,
    Reply,
    WorkspaceRequest,
    WriteRequest,
)
from memvault.domain.query import Receipt

_CORRECTIONS = "core.memory.corrections"
_HISTORY = "core.memory.history"
_REVIEW = "core.memory.review"
_NAMES = "core.memory.names"
_RULINGS = "core.memory.rulings"


class DatedRequest(WriteRequest):
    """A write that may say when its content held."""

    valid_from: Name | None = None
    """A time, or words such as `yesterday` or `last Friday`."""
    valid_to: Name | None = None
    utc_offset_minutes: int = Field(0, gt=-1440, lt=1440)
    """The caller's zone, in which such words are read."""

    @property
    def zone(self) -> timezone:
        return timezone(timedelta(minutes=self.utc_offset_minutes))


class RememberRequest(DatedRequest):
    """A note or, with a subject, key and value, a claim."""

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


class CorrectRequest(DatedRequest, DecisionRequest):
    """The right value or text for a memory that was wrong.

    Without `valid_from`, the old memory never was true. With it, the old one held until then.
    """

    id: Name
    value: ValueText | None = None
    """For a claim."""
    text: NoteText | None = None
    """For a passage; for a claim, its new statement."""
    reason: Line | None = None


class RetractRequest(DecisionRequest):
    """A memory that never was true."""

    id: Name
    reason: Line | None = None


class WriteOutcome(StrEnum):
    """What admission made of a write."""

    ADMITTED = "admitted"
    WAITING = "waiting"
    PENDING_VERIFICATION = "pending_verification"
    REJECTED = "rejected"


class WriteReply(Reply):
    """What was written, how it stands, and what it superseded."""

    outcome: WriteOutcome
    id: str
    reasons: tuple[str, ...] = ()
    memories: tuple[MemoryView, ...]
    superseded: tuple[MemoryView, ...] = ()
    notices: tuple[str, ...] = ()


REMEMBER = Operation(
    "core.memory.remembering",
    "POST",
    "/v1/remember",
    Right.WRITE,
    RememberRequest,
    WriteReply,
    "Keep a note or a claim",
)
CORRECT = Operation(
    _CORRECTIONS, "POST", "/v1/correct", Right.MANAGE, CorrectRequest, WriteReply, "Correct a memory"
)
RETRACT = Operation(
    _CORRECTIONS, "POST", "/v1/retract", Right.MANAGE, RetractRequest, WriteReply, "Retract a memory"
)


class HistoryRequest(WorkspaceRequest):
    """A fact, by a memory of it or by its subject and key."""

    id: Name | None = None
    """Any claim of the subject and key, or a passage."""
    subject: Name | None = None
    key: Name | None = None
    known_at: Moment | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if (self.id is None) == (self.subject is None):
            raise ValueError("give either an id, or a subject")
        return self


class HistoryReply(Reply):
    """Every value that a fact has had."""

    memories: tuple[MemoryView, ...]
    """By key, then valid time. `recorded_at` is when each was first learned."""


class InspectRequest(WorkspaceRequest):
    """The memory to show in full."""

    id: Name


class InspectReply(Reply):
    """One memory, with its versions, its attestations and what rests on it."""

    memory: MemoryView
    versions: tuple[MemoryView, ...]
    """What the vault held of it at each recorded time, oldest first."""
    admission: CandidateState | None = None
    """Absent where the owner wrote or imported it."""
    attestations: tuple[Attestation, ...] = ()
    public_key: str
    derivation: Receipt | None = None
    dependants: tuple[str, ...] = ()


class OpenRequest(WorkspaceRequest):
    """The memory whose citation is to be shown in its place."""

    id: Name
    around: int = Field(2, ge=0, le=20)
    """How many passages to show on each side."""


class OpenReply(Reply):
    """A memory, and the passages around its quote."""

    memory: MemoryView
    passages: tuple[MemoryView, ...]
    """The cited passage and its neighbours, in the source's order."""


OPEN = Operation(
    _HISTORY, "POST", "/v1/citations/open", Right.READ, OpenRequest, OpenReply, "A citation in its place"
)
HISTORY = Operation(
    _HISTORY,
    "POST",
    "/v1/history",
    Right.READ,
    HistoryRequest,
    HistoryReply,
    "Every value that a fact has had",
)
INSPECT = Operation(
    _HISTORY, "POST", "/v1/inspect", Right.READ, InspectRequest, InspectReply, "One memory in full"
)


class Queue(StrEnum):
    """The kinds of thing that wait for review."""

    ADMISSION = "admission"
    STALENESS = "staleness"
    CONFLICT = "conflict"
    PERMISSION = "permission"
    NEW_TYPE = "new_type"
    ONTOLOGY = "ontology"


class ReviewGroup(Reply):
    """Items with one cause. One decision can settle them all."""

    id: str
    """It decides those in `items` as they are now, and is refused once the group has changed."""
    queue: Queue
    blocked_by: str
    question: str
    count: int
    items: tuple[MemoryView, ...]
    pinned_ids: tuple[str, ...] = ()
    """For each of `items`, an id that decides it only while it is as shown here."""


class ReviewRequest(WorkspaceRequest):
    """Which part of the review queues to list."""

    queue: Queue | None = None
    group: Name | None = None
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(5, ge=0, le=200)
    """Items to show of each group."""


class ReviewReply(Reply):
    """What waits for the owner, and how much still waits for the verifier."""

    groups: tuple[ReviewGroup, ...]
    pending_verification: int


class ReviewVerdict(StrEnum):
    """What the owner decides in review."""

    APPROVE = "approve"
    EDIT = "edit"
    REJECT = "reject"


class DecideRequest(WriteRequest):
    """One verdict on waiting items."""

    verdict: ReviewVerdict
    ids: tuple[Name, ...] = Field(min_length=1, max_length=10_000)
    """Of items, or of groups; or the name of a queue. What was not listed as it is now is refused."""
    text: NoteText | None = None
    subject: Name | None = None
    key: Name | None = None
    value: ValueText | None = None
    type: Name | None = None

    @property
    def edits(self) -> dict[str, str]:
        return self.model_dump(include={"text", "subject", "key", "value", "type"}, exclude_none=True)

    @model_validator(mode="after")
    def _edits_suit_the_verdict(self) -> Self:
        if bool(self.edits) != (self.verdict is ReviewVerdict.EDIT):
            raise ValueError("an edit, and only an edit, gives a new text, subject, key, value or type")
        return self


class DecideReply(Reply):
    """The ids that a verdict reached."""

    decided: tuple[str, ...]


REVIEW = Operation(
    _REVIEW, "GET", "/v1/review", Right.MANAGE, ReviewRequest, ReviewReply, "What waits for the owner"
)
DECIDE = Operation(
    _REVIEW, "POST", "/v1/review/decide", Right.MANAGE, DecideRequest, DecideReply, "Approve, edit or reject"
)


class Match(StrEnum):
    """How a name compares with the live ones."""

    REUSE = "reuse"
    UNCERTAIN = "uncertain"
    NEW = "new"


class ReconcileRequest(WorkspaceRequest):
    """Names that a writer means to use."""

    subject: Name
    key: Name | None = None


class Reconciled(Reply):
    """One name, compared with the live ones."""

    match: Match
    name: str
    """The name that a write would use."""
    similar: tuple[str, ...] = ()


class ReconcileReply(Reply):
    """How a subject and a key compare with the live ones."""

    subject: Reconciled
    key: Reconciled | None = None


class NearDuplicate(Reply):
    """Two names that may be one. `other` is the one in wider use."""

    name: str
    other: str
    likeness: float


class CensusReply(Reply):
    """The live subjects and keys, and their near-duplicates."""

    subjects: dict[str, int]
    """How many claims each has."""
    keys: dict[str, int]
    similar_subjects: tuple[NearDuplicate, ...]
    similar_keys: tuple[NearDuplicate, ...]


class RulingView(Reply):
    """A ruling, or a proposal for one."""

    id: str
    kind: RulingKind
    name: str
    target: str
    claims: tuple[str, ...] = ()
    state: RulingState
    score: float = 0
    why: str = ""


class AuditReply(Reply):
    """What might be tidied, and what has been."""

    proposals: tuple[RulingView, ...]
    """The likeliest first. Only a link between two memories has any effect before it is ratified."""
    ratified: tuple[RulingView, ...]


class RuleRequest(WriteRequest):
    """A decision on a proposal or a ruling."""

    id: Name
    state: RulingState = Field(RulingState.RATIFIED)
    name: Name | None = None
    """For a split, the new subject's name."""


class ReplacementRequest(WriteRequest):
    """A decision on whether a later memory replaces an earlier one."""

    id: Name
    """The earlier memory."""
    confirmed: bool
    """True ends it. False lets both stand, for good."""
    by: Name | None = None
    """The later one, where no link names it."""


class AliasRequest(WriteRequest):
    """A subject or a key that stands for another."""

    name: Name
    target: Name
    of_key: bool = False


class CardinalityRequest(WriteRequest):
    """Whether a key holds one value at a time, or several."""

    key: Name
    cardinality: Cardinality


RECONCILE = Operation(
    _NAMES,
    "POST",
    "/v1/names/reconcile",
    Right.READ,
    ReconcileRequest,
    ReconcileReply,
    "Match names with live ones",
)
CENSUS = Operation(
    _NAMES,
    "GET",
    "/v1/names/census",
    Right.READ,
    WorkspaceRequest,
    CensusReply,
    "Live names and near-duplicates",
)
AUDIT = Operation(
    _RULINGS, "GET", "/v1/audit", Right.CURATE, WorkspaceRequest, AuditReply, "Ranked proposals about names"
)
RULE = Operation(
    _RULINGS, "POST", "/v1/names/decide", Right.MANAGE, RuleRequest, RulingView, "Ratify, dismiss or revert"
)
RULE_ON_REPLACEMENT = Operation(
    _RULINGS,
    "POST",
    "/v1/replacements",
    Right.MANAGE,
    ReplacementRequest,
    RulingView,
    "Confirm or undo a replacement",
)
ALIAS = Operation(
    _RULINGS, "POST", "/v1/names/alias", Right.MANAGE, AliasRequest, RulingView, "Declare an alias"
)
DECLARE_CARDINALITY = Operation(
    _RULINGS,
    "POST",
    "/v1/names/cardinality",
    Right.CURATE,
    CardinalityRequest,
    RulingView,
    "Declare a key single or multi",
)


class TypesReply(Reply):
    """The stage of each type of claim."""

    types: dict[str, TypeStage]


class StageTypeRequest(WriteRequest):
    """A new stage for a type of claim."""

    type: Name
    stage: TypeStage


TYPES = Operation(
    _RULINGS,
    "GET",
    "/v1/types",
    Right.MANAGE,
    WorkspaceRequest,
    TypesReply,
    "Types of claim, and their stages",
)
STAGE_TYPE = Operation(
    _RULINGS, "POST", "/v1/types/stage", Right.MANAGE, StageTypeRequest, TypesReply, "Move a type to a stage"
)
