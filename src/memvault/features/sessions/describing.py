"""What an event comes to: its record, its effect on its session, and whether its command is a routine."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from memvault.domain.agents import ATTACHED_TOOL
from memvault.domain.entry import Entry
from memvault.domain.session import CapturedEvent, EventKind, Salience, Session, SessionEvent, gist
from memvault.text.prose import stems

BURST_FILES_MIN = 4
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
