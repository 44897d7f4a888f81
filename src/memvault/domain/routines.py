"""The commands by which a project is built, tested and deployed: those that keep succeeding."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from memvault.domain.entry import Entry
from memvault.domain.session import EventKind, SessionEvent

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
