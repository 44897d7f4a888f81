"""What the interpreter's process and its parent say to each other. The child asks; the parent answers."""

import marshal
from enum import StrEnum
from typing import IO, Any

from memvault.readers import sandbox_wire

SCRATCH = "/tmp"

Status = tuple[int, int, float]
"""A file's mode as `stat` gives it, its size in bytes, and when it was modified."""


class Ask(StrEnum):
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
    RUN = "run"
    ANSWER = "answer"
    REFUSAL = "refusal"
    """With an errno and a message."""


def send(pipe: IO[bytes], label: Ask | Tell, value: Any) -> None:
    sandbox_wire.send(pipe, label, marshal.dumps(value))


def receive(pipe: IO[bytes]) -> tuple[str, Any]:
    label, body = sandbox_wire.receive(pipe)
    return label, marshal.loads(body)
