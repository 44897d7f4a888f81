"""Keeping a child process within bounds. Light to import, so that a child starts soon.

What the sandbox and its child say to each other: frames of a label and a body.
"""

import ctypes
import mmap
import os
import resource
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import IO

_ALARM_SECONDS_MAX = 100_000_000  # The most that macOS accepts.
_ADDRESS_SPACE_SPARE_MIB = 1024
_PR_SET_DUMPABLE = 4

DRAW_PAGE = "draw page"
"""The label of a request whose body is a JSON line of page and quotes, then a PDF."""
_HEADER = struct.Struct("!BQ")


@contextmanager
def killed_after(seconds: float) -> Iterator[None]:
    """The kernel does the killing, so it also stops native code, and needs no parent to be awake."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, min(seconds, _ALARM_SECONDS_MAX))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def take_standard_output() -> IO[bytes]:
    """Keep the pipe for replies, so that a library that prints cannot garble one."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return replies


def forbid_core_dumps() -> None:
    """A core dump would put a file's content on disk, unsealed."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # Linux ignores that limit when it pipes dumps to a collector.
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, ctypes.c_ulong(0))


def cap_address_space(memory_mib: int) -> None:
    """A loose backstop between the parent's samples of resident memory, on systems that enforce it."""
    size_bytes = (2 * memory_mib + _ADDRESS_SPACE_SPARE_MIB) << 20
    with suppress(ValueError, OverflowError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (size_bytes, size_bytes))


def resident_bytes(process_id: int) -> int:
    """Zero when it cannot be told, as for a process that has just ended."""
    import subprocess  # Only a parent asks.
    from pathlib import Path

    try:
        if sys.platform == "linux":
            return int(Path(f"/proc/{process_id}/statm").read_text().split()[1]) * mmap.PAGESIZE
        return int(subprocess.check_output(["/bin/ps", "-o", "rss=", "-p", str(process_id)])) * 1024
    except (OSError, ValueError, subprocess.CalledProcessError):
        return 0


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
