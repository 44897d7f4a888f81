"""The operations on conversations."""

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

_MANAGING = "features.conversations.managing"
_ADDING = "features.conversations.adding"
_RECALLING = "features.conversations.recalling"


def _not_oversized(text: str) -> str:
    if len(text) > MESSAGE_CHARS_MAX:
        raise ValueError(f"it has {len(text):,} characters, and a message may have {MESSAGE_CHARS_MAX:,}")
    return text


MessageText = Annotated[str, WELL_FORMED, NOT_BLANK, AfterValidator(_not_oversized)]
Limit = Annotated[int, Field(ge=1, le=RESULTS_MAX)]


class ConversationRequest(WorkspaceRequest):
    """A request about one conversation."""

    conversation: Name
    """Its name."""


class ConversationWrite(ConversationRequest, WriteRequest):
    """A change to one conversation."""


class Setting(Value):
    """The persona, world and time that a conversation is set in."""

    persona: Persona | None = None
    world: World | None = None
    time: NarrativeTime | None = None
    follows_story: bool | None = None
    """Whether the provider rewrites `world` and `time` at each turn. At first it does."""


class Opening(Setting):
    """What a conversation starts with: its setting, and how it is guarded."""

    sensitivity: Sensitivity | None = None
    domain: Domain | None = None


class CreateConversationRequest(Opening, WriteRequest):
    """A new conversation."""

    conversation: Name | None = None
    """Its name, which is made up if left out."""


class UpdateConversationRequest(Setting, ConversationWrite):
    """A new setting. Each part that is given is replaced whole."""


class ConversationView(Reply):
    """A conversation as it stands."""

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
    """Which page of conversations to list."""

    after: Position = 0
    limit: Limit = PAGE


class ConversationsReply(Reply):
    """A page of conversations."""

    conversations: tuple[ConversationView, ...]
    next: int | None
    """The `after` of the next page."""


class MemoryState(StrEnum):
    """Whether a memory stands, has faded, or was replaced."""

    CURRENT = "current"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"


class ConversationMemory(Reply):
    """A part of a message, or consolidated knowledge, with its rating."""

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
    """What one speaker said."""

    text: MessageText
    role: Role = Role.USER
    speaker: Label | None = None
    """Defaults to the role, or for the assistant to the persona's name."""
    time: Moment | None = None


class AddMessagesRequest(ConversationWrite):
    """Messages, in the order in which they were said."""

    messages: tuple[Message, ...] = Field(min_length=1, max_length=MESSAGES_MAX)


class RememberInConversationRequest(ConversationWrite):
    """What the app knows, though nobody said it."""

    text: Annotated[MessageText, Field(max_length=PASSAGE_CHARS_MAX)]
    subject: Label | None = None
    """It supersedes what was said on this subject. Left out, the judge looks for one."""
    type: Literal["fact", "preference", "event"] = "fact"
    importance: Importance = 0.9


class AddedReply(Reply):
    """The memories that were added, those that they ended, and how the story now stands."""

    memories: tuple[ConversationMemory, ...]
    superseded: tuple[ConversationMemory, ...]
    world: World | None
    time: NarrativeTime | None
    notices: tuple[str, ...] = ()


class RecallInConversationRequest(ConversationRequest):
    """A search of one conversation."""

    query: QueryText
    limit: Limit = 10


class MemoriesReply(Reply):
    """Memories of one conversation."""

    memories: tuple[ConversationMemory, ...]
    next: int | None = None
    """In a list, the `offset` of the next page."""
    notices: tuple[str, ...] = ()


class ContextRequest(ConversationRequest):
    """What the text for a prompt is to bear on, and its budget."""

    query: MessageText | None = None
    """Defaults to the user's last message."""
    budget_tokens: int | None = Field(None, ge=1, le=1_000_000)
    """For the whole text. Left out, the memories get 500."""


class ContextReply(Reply):
    """The text for a prompt, and what went into it."""

    text: str
    tokens: int
    memories: tuple[ConversationMemory, ...]
    persona: Persona | None
    world: World | None
    time: NarrativeTime | None
    notices: tuple[str, ...] = ()


class ListMemoriesRequest(ConversationRequest):
    """Which of a conversation's memories to list."""

    type: MemoryType | None = None
    state: MemoryState | None = None
    offset: Position = 0
    limit: Limit = PAGE


class ExplainRequest(ConversationRequest):
    """The memory to explain."""

    id: Name
    query: QueryText | None = None
    """With one, the reply says how the memory scores for it."""


class Explanation(Reply):
    """Why a memory stands and scores as it does."""

    memory: ConversationMemory
    reason: str
    """Why it is in its state."""
    recency: float
    score_parts: dict[str, float]
    supersedes: tuple[str, ...]
    consolidated_from: tuple[str, ...]
    consolidated_into: tuple[str, ...]


class SavedKnowledge(Value):
    """A consolidated statement, and the parts that it cites."""

    text: Statement
    cites: tuple[Name, ...] = Field(min_length=1, max_length=MESSAGES_MAX)
    judge: Name


class SavedConversation(Opening):
    """A whole conversation as one document."""

    format: Literal[1]
    messages: tuple[JudgedMessage, ...]
    knowledge: tuple[SavedKnowledge, ...] = ()


class LoadConversationRequest(ConversationWrite):
    """A saved conversation to start from."""

    saved: SavedConversation
    continues: bool = False
    """For a conversation too large for one request: these messages follow those loaded before."""


def _operation(
    module: str, name: str, right: Right, request: type[RequestT], reply: type[ReplyT], summary: str
) -> Operation[RequestT, ReplyT]:
    return Operation(module, "POST", f"/v1/conversations/{name}", right, request, reply, summary)


LIST_CONVERSATIONS = Operation(
    _MANAGING,
    "GET",
    "/v1/conversations",
    Right.READ,
    ListConversationsRequest,
    ConversationsReply,
    "List conversations",
)
CREATE_CONVERSATION = _operation(
    _MANAGING, "create", Right.WRITE, CreateConversationRequest, ConversationView, "Start a conversation"
)
SHOW_CONVERSATION = _operation(
    _MANAGING, "show", Right.READ, ConversationRequest, ConversationView, "One conversation"
)
UPDATE_CONVERSATION = _operation(
    _MANAGING,
    "update",
    Right.WRITE,
    UpdateConversationRequest,
    ConversationView,
    "Set persona, world or time",
)
DELETE_CONVERSATION = _operation(
    _MANAGING, "delete", Right.WRITE, ConversationWrite, Certificate, "Purge a conversation"
)
ADD_MESSAGES = _operation(_ADDING, "add", Right.WRITE, AddMessagesRequest, AddedReply, "Add messages")
REMEMBER_IN_CONVERSATION = _operation(
    _ADDING, "remember", Right.WRITE, RememberInConversationRequest, AddedReply, "Keep a fact"
)
RECALL_IN_CONVERSATION = _operation(
    _RECALLING, "recall", Right.READ, RecallInConversationRequest, MemoriesReply, "Search a conversation"
)
GET_CONTEXT = _operation(
    _RECALLING, "context", Right.READ, ContextRequest, ContextReply, "The text for a prompt"
)
LIST_MEMORIES = _operation(
    _RECALLING, "memories", Right.READ, ListMemoriesRequest, MemoriesReply, "List a conversation's memories"
)
EXPLAIN_MEMORY = _operation(
    _RECALLING, "explain", Right.READ, ExplainRequest, Explanation, "Explain one memory"
)
SAVE_CONVERSATION = _operation(
    _MANAGING, "save", Right.READ, ConversationRequest, SavedConversation, "A conversation as one document"
)
LOAD_CONVERSATION = _operation(
    _MANAGING,
    "load",
    Right.WRITE,
    LoadConversationRequest,
    ConversationView,
    "Start from a saved conversation",
)
