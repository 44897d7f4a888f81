from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field, PositiveInt, StringConstraints

from memvault.domain.contract import Right
from memvault.domain.limits import QUERY_CHARS_MAX, RESULTS_MAX
from memvault.domain.memory import Freshness
from memvault.domain.reading import Locator
from memvault.protocol.base import NOT_BLANK, WELL_FORMED, Moment, Operation, Reply, WorkspaceRequest


class Effort(StrEnum):
    FAST = "fast"
    DEEP = "deep"


class RecallState(StrEnum):
    CURRENT = "current"
    UNAVAILABLE = "unavailable"
    NO_EVIDENCE = "no_evidence"


class RecallRequest(WorkspaceRequest):
    query: Annotated[str, StringConstraints(max_length=QUERY_CHARS_MAX), WELL_FORMED, NOT_BLANK]
    limit: int = Field(10, ge=1, le=RESULTS_MAX)
    effort: Effort = Effort.FAST
    as_of: Moment | None = None
    """What was true then. Defaults to `known_at`."""
    known_at: Moment | None = None
    """What the vault believed then. Defaults to now."""
    budget_tokens: PositiveInt | None = None
    """Serve only as many whole results as fit."""
    explain: bool = False


class Citation(Reply):
    source: str
    source_id: str
    snapshot: str
    """The SHA-256 of the source's bytes."""
    locator: Locator
    quote: str


class ScoreBreakdown(Reply):
    parts: dict[str, float]
    """These add up to the score."""
    signals: dict[str, float]
    matched: tuple[str, ...]


class MemoryView(Reply):
    id: str
    text: str
    status: Freshness
    citations: tuple[Citation, ...]
    context: tuple[str, ...] = ()
    """The title and headings above it."""
    speaker: str | None = None
    valid_from: AwareDatetime
    valid_to: AwareDatetime | None = None
    recorded_at: AwareDatetime


class Result(MemoryView):
    score: float
    explanation: ScoreBreakdown | None = None


class RecallReply(Reply):
    state: RecallState
    results: tuple[Result, ...]
    notices: tuple[str, ...] = ()
    """What limited this answer."""
    unmentioned: tuple[str, ...] | None = None
    """With `explain`: the words of the question that nothing mentions."""


RECALL = Operation(
    "recall", "POST", "/v1/recall", Right.READ, RecallRequest, RecallReply, "Find cited memories"
)
