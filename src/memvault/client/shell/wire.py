"""What the interpreter's process and its parent say to each other, and the limits on one command.

The child asks; the parent answers.
"""

import marshal
from enum import StrEnum
from typing import IO, Any

from pydantic import Field

from memvault import children
from memvault.domain.value import Value

SCRATCH = "/tmp"

Status = tuple[int, int, float]
"""A file's mode as `stat` gives it, its size in bytes, and when it was modified."""

COMMAND_CHARS_MAX = 1_000_000
OVER_LIMIT_EXIT_CODE = 124
"""As `timeout` gives."""


class Ask(StrEnum):
    """What the interpreter wants of its parent."""

    STAT = "stat"
    LIST = "list"
    READ = "read"
    WRITE = "write"
    APPEND = "append"
    MAKE_FOLDER = "make_folder"
    REMOVE = "remove"
    MOVE = "move"
    SET_MODE = "set_mode"
    SEARCH = "search"
    PRINT = "print"
    FINISH = "finish"


class Tell(StrEnum):
    """What the parent sends to the interpreter."""

    RUN = "run"
    ANSWER = "answer"
    REFUSAL = "refusal"
    """With an errno and a message."""


def send(pipe: IO[bytes], label: Ask | Tell, value: Any) -> None:
    children.send(pipe, label, marshal.dumps(value))


def receive(pipe: IO[bytes]) -> tuple[str, Any]:
    label, body = children.receive(pipe)
    return label, marshal.loads(body)


class ShellLimits(Value):
    """The most that a command may take. For each call."""

    seconds: float = Field(30, gt=0, le=3_600)
    memory_mib: int = Field(512, ge=64, le=65_536)
    commands: int = Field(100_000, ge=1, le=10**9)
    """Simple commands run, and turns of one loop."""
    changes: int = Field(1_000, ge=1)
    """Files and folders written, made, moved or removed."""
    written_mib: int = Field(1, ge=1)
    """The size of the files written. Saving waits for their text to be indexed, so this bounds that time."""
    output_chars: int = Field(100_000, ge=1, le=1_000_000)
    """Of stdout, and of stderr. The rest is cut, and the command goes on."""


class Stopped(Exception):
    """The command cannot go on. The message says why."""

    def __init__(self, reason: str, exit_code: int = OVER_LIMIT_EXIT_CODE) -> None:
        super().__init__(reason)
        self.exit_code = exit_code
