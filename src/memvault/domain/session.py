"""An agent's session: a source that grows by events. Events are archive evidence, not memory.

The moments of a session that the provider is shown at once, and what a tool's output comes to.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from memvault.domain.entry import Entry, Record
from memvault.domain.events import ATTACHED_TOOL, TEXT_CHARS_MAX
from memvault.domain.exchange import Mark
from memvault.domain.fields import WELL_FORMED, Moment, Name
from memvault.domain.value import Value
from memvault.text.prose import stems

BURST_FILES_MIN = 4
GIST_CHARS = 200
TAIL_CHARS = 4_000

_COMMIT = re.compile(r"\bgit\s+(?:-[cC]\s+\S+\s+)*commit\b")
_READING_TOOLS = ("Read", "Grep", "Glob", "WebFetch", "WebSearch")
_ONLY_READS = re.compile(r"\s*(?:cat|head|tail|sed|nl|rg|grep|git (?:log|show|diff))\s[^;&\n]*")
_FAILURE = re.compile(
    r"^(?:Traceback \(most recent call last\)|(?:\w+\.)*\w*(?:Error|Exception): "
    r"|error(?:\[\w+\])?: |fatal: |FAIL(?:ED)?\b"
    r"|npm ERR!|Exit code:? [1-9]|make.*\*\*\*|.{0,80}(?:\b[1-9]\d* failed\b|command not found))",
    re.MULTILINE,
)

SERVED_KEPT = 300
ShortText = Annotated[str, StringConstraints(max_length=4_000), WELL_FORMED]


class Salience(StrEnum):
    COMMIT = "commit"
    EDIT_BURST = "edit_burst"
    NEW_DIRECTORY = "new_directory"
    PUSHBACK = "pushback"
    STATEMENT = "statement"
    """These two are only in events of format 1."""


def salience_of_action(
    command: str | None, *, failed: bool, edits_in_a_row: Sequence[int], moved: bool
) -> tuple[Salience, ...]:
    """`edits_in_a_row` is the count since the last message, before and after this action."""
    before, after = edits_in_a_row
    found = {
        Salience.COMMIT: not failed and _COMMIT.search(command or "") is not None,
        Salience.EDIT_BURST: before < BURST_FILES_MIN <= after,
        Salience.NEW_DIRECTORY: moved,
    }
    return tuple(salience for salience, is_so in found.items() if is_so)


def failure_line(tool: str | None, command: str | None, output: str) -> str | None:
    """Codex reports no exit status, so a failure has to be read from the end of the output."""
    if tool in _READING_TOOLS or _ONLY_READS.fullmatch(command or ""):
        return None  # The errors in a file that is shown are not the command's.
    tail = output[-TAIL_CHARS:]
    matches = list(_FAILURE.finditer(tail))
    return tail[matches[-1].start() :].partition("\n")[0] if matches else None


def gist(text: str) -> str:
    return " ".join(text[: 4 * GIST_CHARS].split())[:GIST_CHARS]


class EventKind(StrEnum):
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
    HOOK = "hook"
    APP_SERVER = "app_server"
    HISTORY = "history"


class CapturedEvent(Value):
    """As a client sends it, already without secrets, private spans and injected context."""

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
    PARTIAL = "partial"
    """Hooks alone, or with gaps."""
    FULL = "full"


class Session(Record):
    """Shares its subject with the session's `Source`. That id is also its `working_set_id`."""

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

    def serving(self, memory_ids: Sequence[str], *, is_in_context: bool = True) -> "Session":
        def newest(known: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys((*known, *memory_ids)))[-SERVED_KEPT:]

        in_context = newest(self.in_context) if is_in_context else self.in_context
        return self.but(served=newest(self.served), in_context=in_context) if memory_ids else self

    @property
    def coverage(self) -> Coverage:
        return Coverage.PARTIAL if self.gaps or set(self.channels) <= {Channel.HOOK} else Coverage.FULL


def described(
    event: CapturedEvent, session: Session, snapshot: str, span: tuple[int, int], tokens: int
) -> SessionEvent:
    """The record of an event, given the session as it was before it."""
    has_run = event.kind is EventKind.TOOL and event.tool != ATTACHED_TOOL
    failure = failure_line(event.tool, event.command, event.text) if has_run else None
    failed = event.failed or failure is not None
    edits = session.edits_in_a_row, session.edits_in_a_row + len(event.files)
    moved = None not in (event.directory, session.directory) and event.directory != session.directory
    return SessionEvent(
        **event.model_dump(
            include={"kind", "time", "via", "cut_chars", "tool", "command", "files", "directory"}
        ),
        number=session.events,
        snapshot=snapshot,
        start=span[0],
        end=span[1],
        gist=gist(failure or event.text),
        tokens=tokens,
        failed=failed,
        salience=salience_of_action(event.command, failed=failed, edits_in_a_row=edits, moved=moved),
    )


def is_goal(kind: EventKind, text: str) -> bool:
    return kind is EventKind.PROMPT and len(stems(text)) > 1


def advanced(session: Session, event_id: str, event: CapturedEvent) -> Session:
    return session.but(
        project=session.project or event.project,
        started_at=min(session.started_at, event.time),
        last_event_at=max(session.last_event_at, event.time),
        events=session.events + 1,
        gaps=session.gaps + (event.kind is EventKind.GAP),
        goal=session.goal or (event_id if is_goal(event.kind, event.text) else None),
        in_context=() if event.kind is EventKind.COMPACTION else session.in_context,
        compacted_at=event.time if event.kind is EventKind.COMPACTION else session.compacted_at,
        directory=event.directory or session.directory,
        edits_in_a_row=0 if event.kind is EventKind.PROMPT else session.edits_in_a_row + len(event.files),
    )


class EventName(Value):
    workspace: Name
    session: Name
    id: Name


ROUTINES_KEPT = 8
COMMAND_CHARS_MAX = 160

_SHELLS = ("Bash", "shell", "exec_command", "shell_command", "local_shell")
_EVERY_MACHINE_HAS = """
    awk cat cd chmod cp curl cut date df diff du echo env fd file find gh git grep head jq kill less ln ls
    lsof memvault mkdir mv nl open pkill printf ps pwd rg rm rmdir sed sleep sort stat tail tee touch tree
    wc which xargs
"""
_TRIMMING = re.compile(r"\s*(?:2>&1|\|\s*(?:head|tail|grep|cat)\b.*)")
_CHANGE_OF_FOLDER = re.compile(r"^cd \S+ && ")


def routine_of(event: SessionEvent) -> str | None:
    """A shell command that worked, without what only trims its output. Looking around is no routine."""
    if event.kind is not EventKind.TOOL or event.tool not in _SHELLS or event.failed:
        return None
    command = _TRIMMING.sub("", event.command or "").strip()
    program = PurePosixPath(_CHANGE_OF_FOLDER.sub("", command).partition(" ")[0]).name
    is_plain = 0 < len(command) <= COMMAND_CHARS_MAX and "\n" not in command
    return command if is_plain and program not in _EVERY_MACHINE_HAS.split() else None


def routines_of(events: Sequence[Entry[SessionEvent]]) -> dict[str, int]:
    """How often each of the commonest succeeded, by its last event, with which its words are forgotten."""
    runs = [(command, entry.subject) for entry in events if (command := routine_of(entry.record))]
    last_events, counts = dict(runs), Counter(command for command, _ in reversed(runs))
    return {last_events[command]: count for command, count in counts.most_common(ROUTINES_KEPT)}
