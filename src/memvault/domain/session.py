"""An agent's session: a source that grows by events. Events are archive evidence, not memory."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from memvault.domain.agents import TEXT_CHARS_MAX
from memvault.domain.entry import Record
from memvault.domain.exchange import Mark
from memvault.domain.fields import WELL_FORMED, Moment, Name
from memvault.domain.value import Value

GIST_CHARS = 200

SERVED_KEPT = 300
ShortText = Annotated[str, StringConstraints(max_length=4_000), WELL_FORMED]


class Salience(StrEnum):
    """Why an event is shown to the provider at once.

    Why an event has its session shown to the provider at once.
    """

    COMMIT = "commit"
    EDIT_BURST = "edit_burst"
    NEW_DIRECTORY = "new_directory"
    PUSHBACK = "pushback"
    STATEMENT = "statement"
    """These two are only in events of format 1."""


def gist(text: str) -> str:
    return " ".join(text[: 4 * GIST_CHARS].split())[:GIST_CHARS]


class EventKind(StrEnum):
    """What happened in a session. What happened in a session."""

    START = "start"
    END = "end"
    PROMPT = "prompt"
    """Typed by the owner."""
    REPLY = "reply"
    TOOL = "tool"
    FILE_CHANGE = "file_change"
    COMPACTION = "compaction"
    GAP = "gap"
    """Something was not captured; `text` says what."""
    REWIND = "rewind"
    """The owner went back, which undid the turns from `undoes_from` up to this event's time."""


class Channel(StrEnum):
    """How an event reached the vault. The way by which an event came."""

    HOOK = "hook"
    APP_SERVER = "app_server"
    HISTORY = "history"


class CapturedEvent(Value):
    """An event as a client sends it, already without secrets, private spans and injected context."""

    id: Name
    """From `events.event_id`."""
    workspace: Name
    session: Name
    """The agent's own id for it."""
    agent: Name
    """Such as `codex`, `claude` or `chatgpt`."""
    kind: EventKind
    time: Moment
    via: Channel = Channel.HOOK
    text: Annotated[str, StringConstraints(max_length=TEXT_CHARS_MAX), WELL_FORMED] = ""
    """What was said, a tool's output, a compaction's summary, or how the session started."""
    cut_chars: int = Field(0, ge=0)
    """How much was cut out of `text`, at a place that is marked in it."""
    tool: Name | None = None
    command: ShortText | None = None
    """A tool's input, in short."""
    failed: bool = False
    files: tuple[ShortText, ...] = Field((), max_length=200)
    """Absolute paths of the files that it changed."""
    directory: ShortText | None = None
    project: Name | None = None
    """The project's folder name, for labels."""
    client: Name | None = None
    undone: bool = False
    """Its turn was rewound, rolled back or edited away. Send a stored event again to say so."""
    undone_as_of: Moment | None = None
    """Where the owner can return to a branch: when its conversation last changed. The latest copy counts."""
    undoes_from: Moment | None = None
    """Of a rewind."""


class SessionEvent(Record):
    """An event in the ledger. Its whole text is in a snapshot of its session, which is its parent."""

    entry_kind = "event"

    number: int
    kind: EventKind
    time: AwareDatetime
    via: Channel
    snapshot: str
    start: int
    end: int
    """Where its text lies in that snapshot's reading."""
    gist: str
    """The start of what was said, or the telling line of a tool's output."""
    tokens: int
    cut_chars: int = 0
    tool: str | None = None
    command: str | None = None
    failed: bool = False
    files: tuple[str, ...] = ()
    directory: str | None = None
    salience: tuple[Salience, ...] = ()
    marks: tuple[Mark, ...] | None = None
    """Of a message, once the session model has read it."""
    pinned: bool = False
    revoked: bool = False
    """A passage of it is revoked."""
    undone: bool = False
    """Its turn was rewound, rolled back or edited away."""
    undone_as_of: AwareDatetime | None = None


class Coverage(StrEnum):
    """How much of a session was captured. How fully a session was captured."""

    PARTIAL = "partial"
    """Hooks alone, or with gaps."""
    FULL = "full"


class Session(Record):
    """One session of an agent. It shares its subject with its `Source`; that id is its `working_set_id`."""

    entry_kind = "session"

    agent: str
    agent_session: str
    project: str | None = None
    started_at: AwareDatetime
    last_event_at: AwareDatetime
    events: int = 0
    channels: tuple[Channel, ...] = ()
    gaps: int = 0
    goal: str | None = None
    """The id of its first prompt of any substance."""
    served: tuple[str, ...] = ()
    """Memories that were injected or recalled into it. An echo of one is no evidence."""
    in_context: tuple[str, ...] = ()
    """Those injected since its last compaction, which are not repeated."""
    compacted_at: AwareDatetime | None = None
    distilled_through: int = 0
    """The last passage that the provider was offered."""
    read_through: int = 0
    """The last passage that the session model has read."""
    routines: dict[str, int] = Field(default_factory=dict)
    """How often each of its working commands succeeded, by the last event in which it did."""
    directory: str | None = None
    edits_in_a_row: int = 0

    @classmethod
    def begun(cls, agent: str, agent_session: str, time: datetime) -> "Session":
        return cls(agent=agent, agent_session=agent_session, started_at=time, last_event_at=time)

    def serving(self, memory_ids: Sequence[str], *, is_in_context: bool = True) -> "Session":
        def newest(known: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys((*known, *memory_ids)))[-SERVED_KEPT:]

        in_context = newest(self.in_context) if is_in_context else self.in_context
        return self.but(served=newest(self.served), in_context=in_context) if memory_ids else self

    @property
    def coverage(self) -> Coverage:
        return Coverage.PARTIAL if self.gaps or set(self.channels) <= {Channel.HOOK} else Coverage.FULL


class EventName(Value):
    """An event, by the ids that its client knows. What a client knows an event by."""

    workspace: Name
    session: Name
    id: Name
