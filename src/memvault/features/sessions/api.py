"""The requests, replies and operations of capture, of context and of working sets."""

from enum import StrEnum

from pydantic import AwareDatetime, Field, JsonValue

from memvault.domain.contract import Right
from memvault.domain.fields import EpochText, Name, NoteText, QueryText
from memvault.domain.operation import Operation, Reply, Request, WorkspaceRequest
from memvault.domain.session import CapturedEvent, Coverage, EventKind, EventName

CAPTURE_EVENTS_MAX = 500


class CaptureRequest(Request):
    """Events to store."""

    events: tuple[JsonValue, ...] = Field(max_length=CAPTURE_EVENTS_MAX)
    """`CapturedEvent`s, in order. Each is checked on its own, so that a bad one blocks no other."""


class CaptureOutcome(StrEnum):
    """What the vault did with one event."""

    STORED = "stored"
    DUPLICATE = "duplicate"
    REJECTED = "rejected"


class Captured(Reply):
    """The vault's answer for one event."""

    outcome: CaptureOutcome
    reason: str | None = None
    keep_in_era: EpochText | None = None
    """Set while the client should keep its copy, since no backup has one."""


class CaptureReply(Reply):
    """An answer for each event, sent once they are durable."""

    events: tuple[Captured, ...]
    era: EpochText


class DeliveriesRequest(Request):
    """The delivered events that a client still keeps."""

    events: tuple[EventName, ...] = Field(max_length=CAPTURE_EVENTS_MAX)


class DeliveryState(StrEnum):
    """What has become of a delivered event."""

    HELD = "held"
    """In the vault, and in no backup yet."""
    BACKED_UP = "backed_up"
    FORGOTTEN = "forgotten"
    MISSING = "missing"
    OUT_OF_REACH = "out_of_reach"
    """The caller's contract does not name its workspace."""


class DeliveriesReply(Reply):
    """The state of each event, in the order asked."""

    fates: tuple[DeliveryState, ...]
    era: EpochText


class Occasion(StrEnum):
    """The moment at which a session asks for context."""

    START = "start"
    COMPACTION = "compaction"
    PROMPT = "prompt"


class SessionContextRequest(WorkspaceRequest):
    """A session that asks what to inject."""

    session: Name
    agent: Name
    occasion: Occasion
    prompt: NoteText | None = None


class SessionContextReply(Reply):
    """What to inject into a session."""

    text: str
    """Framed as quoted data, and ready to inject. Empty when there is nothing to say."""
    offline_text: str = ""
    """At a start: the brief without what belongs to this session, to keep for when the server is down."""
    working_set_id: str
    project_is_new: bool = False
    """The workspace has no discovery note yet."""
    warnings: tuple[str, ...] = ()
    """At a start: what is wrong with the vault, for its owner's eyes and not the model's."""
    era: EpochText | None = None


class OffloadRequest(Request):
    """A tool's long output, to store whole."""

    event: CapturedEvent


class OffloadReply(Reply):
    """The receipt for a tool's output."""

    receipt: str
    """To show in place of the output, which was stored and read back intact."""


class SessionView(Reply):
    """A session, as it is listed."""

    working_set_id: str
    agent: str
    agent_session: str
    project: str | None
    goal: str | None
    started_at: AwareDatetime
    last_event_at: AwareDatetime
    events: int
    """Those that are still held, and not those that expired or were forgotten."""
    gaps: int
    coverage: Coverage
    injected: tuple[str, ...]


class SessionsRequest(WorkspaceRequest):
    """A page of a workspace's sessions."""

    session: Name | None = None
    """Only the one with this `working_set_id`, or this id of the agent's own."""
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(20, ge=1, le=500)


class SessionsReply(Reply):
    """The sessions that the caller may read."""

    sessions: tuple[SessionView, ...]
    """The most recently active first."""


class EventView(Reply):
    """An event, with a part of its text."""

    id: str
    kind: EventKind
    time: AwareDatetime
    tool: str | None = None
    command: str | None = None
    failed: bool = False
    pinned: bool = False
    tokens: int
    text: str
    """An excerpt or a page of it."""
    offset: int = 0
    next_offset: int | None = None


class WorkingRequest(WorkspaceRequest):
    """A request about one session's working set."""

    working_set_id: Name


class WorkingSearchRequest(WorkingRequest):
    """A search of a working set, or a page of it."""

    query: QueryText | None = None
    """Without one, the whole set, newest first."""
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(8, ge=1, le=50)


class WorkingSearchReply(Reply):
    """The events that were found."""

    events: tuple[EventView, ...]
    next_offset: int | None
    tokens: int
    """The size of the working set."""


class WorkingOpenRequest(WorkingRequest):
    """A page of one event's text."""

    event: Name
    offset: int = Field(0, ge=0, le=10**9)
    """In characters."""


class WorkingPinRequest(WorkingRequest):
    """An event to pin or to unpin."""

    event: Name
    pinned: bool = True


class ActiveMapReply(Reply):
    """A session's active map, framed as quoted data."""

    text: str


CAPTURE = Operation(
    "features.sessions.capture",
    "POST",
    "/v1/capture",
    Right.CAPTURE,
    CaptureRequest,
    CaptureReply,
    "Store captured events",
)
DELIVERIES = Operation(
    "features.sessions.capture",
    "POST",
    "/v1/capture/fates",
    Right.CAPTURE,
    DeliveriesRequest,
    DeliveriesReply,
    "What has become of delivered events",
)
CONTEXT = Operation(
    "features.sessions.context",
    "POST",
    "/v1/sessions/context",
    Right.CAPTURE,
    SessionContextRequest,
    SessionContextReply,
    "What to inject into a session",
)
OFFLOAD = Operation(
    "features.sessions.capture",
    "POST",
    "/v1/sessions/offload",
    Right.CAPTURE,
    OffloadRequest,
    OffloadReply,
    "Store a long output, for a receipt",
)
SESSIONS = Operation(
    "features.sessions.working",
    "GET",
    "/v1/sessions",
    Right.READ,
    SessionsRequest,
    SessionsReply,
    "List sessions",
)
WORKING_SEARCH = Operation(
    "features.sessions.working",
    "POST",
    "/v1/working/search",
    Right.READ,
    WorkingSearchRequest,
    WorkingSearchReply,
    "Search or page a working set",
)
WORKING_OPEN = Operation(
    "features.sessions.working",
    "POST",
    "/v1/working/open",
    Right.READ,
    WorkingOpenRequest,
    EventView,
    "Read one event",
)
WORKING_PIN = Operation(
    "features.sessions.working",
    "POST",
    "/v1/working/pin",
    Right.CAPTURE,
    WorkingPinRequest,
    EventView,
    "Keep an event in the working set",
)
WORKING_MAP = Operation(
    "features.sessions.working",
    "POST",
    "/v1/working/map",
    Right.READ,
    WorkingRequest,
    ActiveMapReply,
    "A session's active map",
)
