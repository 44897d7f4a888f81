"""The requests, replies and operations of recall."""

from enum import StrEnum
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from memvault.core.memory.api import WriteReply
from memvault.domain.contract import Right
from memvault.domain.engines import Effort, Engine
from memvault.domain.fields import RESULTS_MAX, Moment, Name, NoteText, QueryText, ValueText
from memvault.domain.freshness import Use
from memvault.domain.memory_view import Considered, MemoryView
from memvault.domain.names import CORE_TYPES
from memvault.domain.operation import (
    DEFAULT_WORKSPACE,
    Operation,
    Reply,
    Request,
    WorkspaceRequest,
    WriteRequest,
)
from memvault.domain.outcomes import Usefulness
from memvault.domain.query import Engines, HalfLife, Query, Receipt


class RecallState(StrEnum):
    """How far an answer can be relied on."""

    CURRENT = "current"
    STALE = "stale"
    CHANGED_NEEDS_REVIEW = "changed_needs_review"
    CONFLICTING = "conflicting"
    RESTRICTED = "restricted"
    UNAVAILABLE = "unavailable"
    FORBIDDEN = "forbidden"
    NO_EVIDENCE = "no_evidence"


class RecallRequest(WorkspaceRequest):
    """A question, and how to search for it."""

    query: QueryText
    limit: int = Field(10, ge=1, le=RESULTS_MAX)
    effort: Effort = Effort.FAST
    as_of: Moment | None = None
    """What was true then. Defaults to `known_at`."""
    known_at: Moment | None = None
    """What the vault believed then. Defaults to now."""
    type: Name | None = None
    """Only claims of this type, which may be experimental."""
    half_life_days: HalfLife | None = None
    budget_tokens: PositiveInt | None = None
    """Serve only as many whole results as fit."""
    explain: bool = False
    use: Use | None = None
    include_shared: bool = False
    """Also from the workspaces that the owner has shared."""
    engines: Engines | None = None
    """Left out, they are chosen by the question and the effort."""
    working_set_id: Name | None = None
    """The caller's session, whose working memory is then drawn on."""
    episode: Name | None = None
    """An open episode. What is served gains or loses by its outcome."""
    usefulness: bool = True
    """Whether reported outcomes move the ranking."""


class QueryRequest(WorkspaceRequest):
    """A composed query to run."""

    query: Query
    explain: bool = False
    use: Use | None = None
    include_shared: bool = False
    episode: Name | None = None


class ScoreBreakdown(Reply):
    """Why a result has its score."""

    parts: dict[str, float]
    """These add up to the score."""
    signals: dict[str, float]
    matched: tuple[str, ...]


class Result(MemoryView):
    """A recalled memory, with its score."""

    workspace: str
    score: float
    engine: Engine = Engine.LOCAL
    """The one that gave it its place."""
    seems_to_update: str | None = None
    usefulness: Usefulness | None = None
    """Absent until an outcome has been reported for it."""
    duplicates: tuple[str, ...] = ()
    """Folded passages that it is served for. Their citations follow its own."""
    explanation: ScoreBreakdown | None = None


class EngineOutcome(StrEnum):
    """How an engine fared."""

    ANSWERED = "answered"
    LATE = "late"
    FAILED = "failed"
    RESTING = "resting"
    """It was late or failed before, and is not waited for until it has recovered."""
    SKIPPED = "skipped"


class EngineReport(Reply):
    """What one engine did for a request."""

    engine: Engine
    outcome: EngineOutcome
    proposed: int = 0
    """Memories that passed the gate."""
    detail: str = ""


class RecallReply(Reply):
    """The memories that were found, the best first, and the receipt for them."""

    state: RecallState
    results: tuple[Result, ...]
    notices: tuple[str, ...] = ()
    """What limited this answer."""
    engines: tuple[EngineReport, ...] = ()
    """Each one that was chosen."""
    unmentioned: tuple[str, ...] | None = None
    """With `explain`: the words of the question that nothing mentions."""
    considered: tuple[Considered, ...] | None = None
    """With `explain`: what became of each memory that came close."""
    withheld: tuple[str, ...] = ()
    """Where the contract allows it: the keys of related claims that the caller may not read."""
    receipt: Receipt


class ReplayRequest(Request):
    """A receipt to run again, or the derived claim that holds one."""

    receipt: Receipt | None = None
    id: Name | None = None
    """A derived claim, whose own query is run again."""
    workspace: Name = DEFAULT_WORKSPACE
    """Where that claim is. A receipt names its own."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.receipt is None) == (self.id is None):
            raise ValueError("give either a receipt or the id of a derived claim")
        return self


class ReplayOutcome(StrEnum):
    """Whether a replay gave the same answer, or why it could not run."""

    EXACT = "exact"
    MISMATCH = "mismatch"
    MISSING_INPUTS = "missing_inputs"
    UNAVAILABLE_MODELS = "unavailable_models"
    INTEGRITY_UNKNOWN = "integrity_unknown"


class ReplayReply(Reply):
    """What came of running a receipt again."""

    outcome: ReplayOutcome
    detail: str
    results: tuple[Result, ...] = ()


RECALL = Operation(
    "core.recall.recall", "POST", "/v1/recall", Right.READ, RecallRequest, RecallReply, "Find cited memories"
)
QUERY = Operation(
    "core.recall.recall", "POST", "/v1/query", Right.READ, QueryRequest, RecallReply, "Run a composed query"
)
REPLAY = Operation(
    "core.recall.recall",
    "POST",
    "/v1/replay",
    Right.READ,
    ReplayRequest,
    ReplayReply,
    "Run a receipt again",
)


class Angle(StrEnum):
    """What kind of answer is wanted."""

    ANSWER = "answer"
    SUMMARY = "summary"
    DECISIONS = "decisions"
    RISKS = "risks"
    TIMELINE = "timeline"


class AskRequest(WorkspaceRequest):
    """A question to answer, or a topic to reflect on."""

    question: QueryText
    """Or, from any angle but `answer`, a topic."""
    angle: Angle = Angle.ANSWER
    use: Use | None = None
    as_of: Moment | None = None
    known_at: Moment | None = None
    include_shared: bool = False


class Sentence(Reply):
    """One sentence of an answer, and the ids of the memories that support it."""

    text: str
    cites: tuple[str, ...]


class Answer(Reply):
    """Cited sentences, and the memories that they cite."""

    state: RecallState
    sentences: tuple[Sentence, ...] = ()
    memories: tuple[Result, ...] = ()
    """Those that the sentences cite."""
    withheld: tuple[str, ...] = ()
    written_by: str = "extraction"
    notices: tuple[str, ...] = ()
    receipt: Receipt | None = None


ASK = Operation(
    "core.recall.answers",
    "POST",
    "/v1/ask",
    Right.READ,
    AskRequest,
    Answer,
    "Answer or reflect, in cited sentences",
)


class DeriveRequest(WriteRequest):
    """A claim to keep, and the query whose results it rests on."""

    query: Query
    text: NoteText
    subject: Name
    key: Name
    value: ValueText
    type: Name = CORE_TYPES[0]


DERIVE = Operation(
    "core.recall.derivation",
    "POST",
    "/v1/derive",
    Right.WRITE,
    DeriveRequest,
    WriteReply,
    "Keep a claim that rests on a query",
)
