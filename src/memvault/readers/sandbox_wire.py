"""What the sandbox and its child say to each other: frames of a label and a body."""

import struct
from enum import StrEnum
from typing import IO

DRAW_PAGE = "draw page"
"""The label of a request whose body is a JSON line of page and quotes, then a PDF."""
_HEADER = struct.Struct("!BQ")


class Reply(StrEnum):
    """The labels that the child sends. A request to read is labelled with the file's format."""

    READY = "ready"
    READING = "reading"
    PICTURE = "picture"
    UNREADABLE = "unreadable"
    OUT_OF_MEMORY = "out of memory"
    FAILED = "failed"


def send(pipe: IO[bytes], label: str, body: bytes = b"") -> None:
    pipe.write(_HEADER.pack(len(label), len(body)) + label.encode("ascii"))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[str, bytes]:
    """The next frame. Raises `EOFError` when the other end has gone."""
    label_size, body_size = _HEADER.unpack(_exactly(pipe, _HEADER.size))
    return _exactly(pipe, label_size).decode("ascii"), _exactly(pipe, body_size)


def _exactly(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
