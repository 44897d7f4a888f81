"""The moments of a session that the provider is shown at once, and what a tool's output comes to."""

import re
from collections.abc import Sequence
from enum import StrEnum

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
