from typing import Self

from pydantic import AwareDatetime, Field, model_validator

from memvault.domain.action import ActionState
from memvault.domain.classifying import Classes
from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name, NoteText, Sha256
from memvault.domain.names import TypeStage
from memvault.domain.uses import Use
from memvault.protocol.base import DecisionRequest, Operation, Reply, WorkspaceRequest, WriteRequest


class ClassifyRequest(DecisionRequest):
    pattern: Line
    """A source's id, or a folder or shell pattern of labels."""
    classes: Classes

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.classes.given:
            raise ValueError("give a sensitivity, a domain or a reliability")
        return self


class ClassifyReply(Reply):
    sources: tuple[str, ...]


class ReadersRequest(WorkspaceRequest):
    id: Name


class Reader(Reply):
    name: str
    times: int
    first: AwareDatetime
    last: AwareDatetime


class ReadersReply(Reply):
    readers: tuple[Reader, ...]


class TypesReply(Reply):
    types: dict[str, TypeStage]


class StageTypeRequest(WriteRequest):
    type: Name
    stage: TypeStage


class RequestActionRequest(WriteRequest):
    use: Use | None = None
    """Defaults to the contract's first external use."""
    content: NoteText
    """Exactly what would be sent or done, with its recipient."""
    memories: tuple[Name, ...] = Field((), max_length=100)
    """What it rests on."""


class ActionView(Reply):
    id: str
    use: Use
    content: str
    sha256: str
    memories: tuple[str, ...]
    requested_by: str
    state: ActionState


class ActionsReply(Reply):
    actions: tuple[ActionView, ...]
    waiting_elsewhere: tuple[str, ...] = ()
    """For the owner: the other workspaces in which an action waits."""


class DecideActionRequest(WriteRequest):
    id: Name
    sha256: Sha256 | None = None
    """Of the content that the owner read. Without it, the action is declined."""


class RedeemActionRequest(WorkspaceRequest):
    id: Name
    content: NoteText


CLASSIFY = Operation(
    "classifying",
    "POST",
    "/v1/classify",
    Right.MANAGE,
    ClassifyRequest,
    ClassifyReply,
    "Classify sources in bulk",
)
READERS = Operation(
    "reads", "POST", "/v1/readers", Right.MANAGE, ReadersRequest, ReadersReply, "Who was served a memory"
)
TYPES = Operation(
    "types",
    "GET",
    "/v1/types",
    Right.MANAGE,
    WorkspaceRequest,
    TypesReply,
    "Types of claim, and their stages",
)
STAGE_TYPE = Operation(
    "types", "POST", "/v1/types/stage", Right.MANAGE, StageTypeRequest, TypesReply, "Move a type to a stage"
)
REQUEST_ACTION = Operation(
    "actions",
    "POST",
    "/v1/actions/request",
    Right.WRITE,
    RequestActionRequest,
    ActionView,
    "Ask to act outside",
)
LIST_ACTIONS = Operation(
    "actions",
    "GET",
    "/v1/actions",
    Right.WRITE,
    WorkspaceRequest,
    ActionsReply,
    "The caller's actions, or all for the owner",
)
DECIDE_ACTION = Operation(
    "actions",
    "POST",
    "/v1/actions/decide",
    Right.MANAGE,
    DecideActionRequest,
    ActionView,
    "Confirm or decline an action",
)
REDEEM_ACTION = Operation(
    "actions",
    "POST",
    "/v1/actions/redeem",
    Right.WRITE,
    RedeemActionRequest,
    ActionView,
    "Use a confirmation, once",
)
