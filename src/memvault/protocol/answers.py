from enum import StrEnum

from memvault.domain.contract import Right
from memvault.domain.fields import Moment, QueryText
from memvault.domain.query import Receipt
from memvault.domain.uses import Use
from memvault.protocol.base import Operation, Reply, WorkspaceRequest
from memvault.protocol.recall import RecallState, Result


class Angle(StrEnum):
    ANSWER = "answer"
    SUMMARY = "summary"
    DECISIONS = "decisions"
    RISKS = "risks"
    TIMELINE = "timeline"


class AskRequest(WorkspaceRequest):
    question: QueryText
    """Or, from any angle but `answer`, a topic."""
    angle: Angle = Angle.ANSWER
    use: Use | None = None
    as_of: Moment | None = None
    known_at: Moment | None = None
    include_shared: bool = False


class Sentence(Reply):
    text: str
    cites: tuple[str, ...]


class Answer(Reply):
    state: RecallState
    sentences: tuple[Sentence, ...] = ()
    memories: tuple[Result, ...] = ()
    """Those that the sentences cite."""
    withheld: tuple[str, ...] = ()
    written_by: str = "extraction"
    notices: tuple[str, ...] = ()
    receipt: Receipt | None = None


ASK = Operation(
    "answering", "POST", "/v1/ask", Right.READ, AskRequest, Answer, "Answer or reflect, in cited sentences"
)
