from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from memvault.core.memory.drafts import Statement
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import Right
from memvault.domain.conversation import (
    MESSAGE_CHARS_MAX,
    MESSAGES_MAX,
    Importance,
    JudgedMessage,
    Label,
    MemoryType,
    NarrativeTime,
    Persona,
    Role,
    World,
)
from memvault.domain.fields import NOT_BLANK, RESULTS_MAX, WELL_FORMED, Moment, Name, Position, QueryText
from memvault.domain.forgetting import Certificate
from memvault.domain.memory_view import Citation
from memvault.domain.operation import Operation, Reply, ReplyT, RequestT, WorkspaceRequest, WriteRequest
from memvault.domain.reading import PASSAGE_CHARS_MAX
from memvault.domain.value import Value

MEMORY_TOKENS = 500
PAGE = 50


def _not_oversized(text: str) -> str:
    if len(text) > MESSAGE_CHARS_MAX:
        raise ValueError(f"it has {len(text):,} characters, and a message may have {MESSAGE_CHARS_MAX:,}")
    return text


MessageText = Annotated[str, WELL_FORMED, NOT_BLANK, AfterValidator(_not_oversized)]
Limit = Annotated[int, Field(ge=1, le=RESULTS_MAX)]


class ConversationRequest(WorkspaceRequest):
    conversation: Name
    """Its name."""


class ConversationWrite(ConversationRequest, WriteRequest):
    pass


class Setting(Value):
    persona: Persona | None = None
    world: World | None = None
    time: NarrativeTime | None = None
    follows_story: bool | None = None
    """Whether the provider rewrites `world` and `time` at each turn. At first it does."""


class Opening(Setting):
    sensitivity: Sensitivity | None = None
    domain: Domain | None = None


class CreateConversationRequest(Opening, WriteRequest):
    conversation: Name | None = None
    """Its name, which is made up if left out."""


class UpdateConversationRequest(Setting, ConversationWrite):
    pass


class ConversationView(Reply):
    name: str
    own_workspace: str
    """Where its memories are, for the owner's other commands."""
    created_at: AwareDatetime
    messages: int
    persona: Persona | None
    world: World | None
    time: NarrativeTime | None
    follows_story: bool
    sensitivity: Sensitivity
    domain: Domain


class ListConversationsRequest(WorkspaceRequest):
    after: Position = 0
    limit: Limit = PAGE


class ConversationsReply(Reply):
    conversations: tuple[ConversationView, ...]
    next: int | None
    """The `after` of the next page."""


class MemoryState(StrEnum):
    CURRENT = "current"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"


class ConversationMemory(Reply):
    id: str
    text: str
    speaker: str
    said_at: AwareDatetime
    message: int | None
    """The number of its message. For knowledge, how many there had been."""
    type: MemoryType
    importance: float
    subject: str | None
    judge: str
    state: MemoryState
    superseded_by: str | None
    citations: tuple[Citation, ...]
    score: float | None = None


class Message(Value):
    text: MessageText
    role: Role = Role.USER
    speaker: Label | None = None
    """Defaults to the role, or for the assistant to the persona's name."""
    time: Moment | None = None


class AddMessagesRequest(ConversationWrite):
    messages: tuple[Message, ...] = Field(min_length=1, max_length=MESSAGES_MAX)


class RememberInConversationRequest(ConversationWrite):
    text: Annotated[MessageText, Field(max_length=PASSAGE_CHARS_MAX)]
    subject: Label | None = None
    """It supersedes what was said on this subject. Left out, the judge looks for one."""
    type: Literal["fact", "preference", "event"] = "fact"
    importance: Importance = 0.9


class AddedReply(Reply):
    memories: tuple[ConversationMemory, ...]
    superseded: tuple[ConversationMemory, ...]
    world: World | None
    time: NarrativeTime | None
    notices: tuple[str, ...] = ()


class RecallInConversationRequest(ConversationRequest):
    query: QueryText
    limit: Limit = 10


class MemoriesReply(Reply):
    memories: tuple[ConversationMemory, ...]
    next: int | None = None
    """In a list, the `offset` of the next page."""
    notices: tuple[str, ...] = ()


class ContextRequest(ConversationRequest):
    query: MessageText | None = None
    """Defaults to the user's last message."""
    budget_tokens: int | None = Field(None, ge=1, le=1_000_000)
    """For the whole text. Left out, the memories get 500."""


class ContextReply(Reply):
    text: str
    tokens: int
    memories: tuple[ConversationMemory, ...]
    persona: Persona | None
    world: World | None
    time: NarrativeTime | None
    notices: tuple[str, ...] = ()


class ListMemoriesRequest(ConversationRequest):
    type: MemoryType | None = None
    state: MemoryState | None = None
    offset: Position = 0
    limit: Limit = PAGE


class ExplainRequest(ConversationRequest):
    id: Name
    query: QueryText | None = None
    """With one, the reply says how the memory scores for it."""


class Explanation(Reply):
    memory: ConversationMemory
    reason: str
    """Why it is in its state."""
    recency: float
    score_parts: dict[str, float]
    supersedes: tuple[str, ...]
    consolidated_from: tuple[str, ...]
    consolidated_into: tuple[str, ...]


class SavedKnowledge(Value):
    text: Statement
    cites: tuple[Name, ...] = Field(min_length=1, max_length=MESSAGES_MAX)
    judge: Name


class SavedConversation(Opening):
    format: Literal[1]
    messages: tuple[JudgedMessage, ...]
    knowledge: tuple[SavedKnowledge, ...] = ()


class LoadConversationRequest(ConversationWrite):
    saved: SavedConversation
    continues: bool = False
    """For a conversation too large for one request: these messages follow those loaded before."""


def _operation(
    module: str, name: str, right: Right, request: type[RequestT], reply: type[ReplyT], summary: str
) -> Operation[RequestT, ReplyT]:
    return Operation(module, "POST", f"/v1/conversations/{name}", right, request, reply, summary)


LIST_CONVERSATIONS = Operation(
    "features.conversations.managing",
    "GET",
    "/v1/conversations",
    Right.READ,
    ListConversationsRequest,
    ConversationsReply,
    "List conversations",
)
CREATE_CONVERSATION = _operation(
    "features.conversations.managing",
    "create",
    Right.WRITE,
    CreateConversationRequest,
    ConversationView,
    "Start a conversation",
)
SHOW_CONVERSATION = _operation(
    "features.conversations.managing",
    "show",
    Right.READ,
    ConversationRequest,
    ConversationView,
    "One conversation",
)
UPDATE_CONVERSATION = _operation(
    "features.conversations.managing",
    "update",
    Right.WRITE,
    UpdateConversationRequest,
    ConversationView,
    "Set persona, world or time",
)
DELETE_CONVERSATION = _operation(
    "features.conversations.managing",
    "delete",
    Right.WRITE,
    ConversationWrite,
    Certificate,
    "Purge a conversation",
)
ADD_MESSAGES = _operation(
    "features.conversations.adding", "add", Right.WRITE, AddMessagesRequest, AddedReply, "Add messages"
)
REMEMBER_IN_CONVERSATION = _operation(
    "features.conversations.adding",
    "remember",
    Right.WRITE,
    RememberInConversationRequest,
    AddedReply,
    "Keep a fact",
)
RECALL_IN_CONVERSATION = _operation(
    "features.conversations.recalling",
    "recall",
    Right.READ,
    RecallInConversationRequest,
    MemoriesReply,
    "Search a conversation",
)
GET_CONTEXT = _operation(
    "features.conversations.recalling",
    "context",
    Right.READ,
    ContextRequest,
    ContextReply,
    "The text for a prompt",
)
LIST_MEMORIES = _operation(
    "features.conversations.recalling",
    "memories",
    Right.READ,
    ListMemoriesRequest,
    MemoriesReply,
    "List a conversation's memories",
)
EXPLAIN_MEMORY = _operation(
    "features.conversations.recalling",
    "explain",
    Right.READ,
    ExplainRequest,
    Explanation,
    "Explain one memory",
)
SAVE_CONVERSATION = _operation(
    "features.conversations.managing",
    "save",
    Right.READ,
    ConversationRequest,
    SavedConversation,
    "A conversation as one document",
)
LOAD_CONVERSATION = _operation(
    "features.conversations.managing",
    "load",
    Right.WRITE,
    LoadConversationRequest,
    ConversationView,
    "Start from a saved conversation",
)
