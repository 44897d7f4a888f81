"""The process that parses files for a `Sandbox`. Its one argument is the `ReadLimits`, as JSON."""

import ctypes
import json
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from memvault.domain.errors import Unreadable
from memvault.domain.limits import MIB, ReadLimits
from memvault.domain.reading import Format, Reading
from memvault.readers import dispatch
from memvault.readers.sandbox_wire import DRAW_PAGE, Reply, receive, send

Reader = Callable[[bytes, Format, ReadLimits], Reading]

_PARENT_CHECK_SECONDS = 0.25
_ALARM_SECONDS_MAX = 100_000_000  # The most that macOS accepts.
_ADDRESS_SPACE_SPARE_MIB = 1024
_PR_SET_DUMPABLE = 4


def serve(read: Reader) -> None:
    """Answer requests on standard input until it closes."""
    limits = ReadLimits.model_validate_json(sys.argv[1])
    replies = _take_standard_output()
    _forbid_core_dumps()
    _cap_address_space(limits.parse_memory_mib)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        send(replies, Reply.READY)
        while True:
            send(replies, *_answer(read, *receive(sys.stdin.buffer), limits))


def _answer(read: Reader, label: str, content: bytes, limits: ReadLimits) -> tuple[Reply, bytes]:
    try:
        with _killed_after(limits.parse_seconds):
            if label == DRAW_PAGE:
                return Reply.PICTURE, _draw_page(content)
            return Reply.READING, read(content, Format(label), limits).model_dump_json().encode()
    except Unreadable as error:
        return Reply.UNREADABLE, str(error).encode(errors="replace")
    except MemoryError:
        return Reply.OUT_OF_MEMORY, b""
    except Exception as error:
        return Reply.FAILED, type(error).__name__.encode()  # The message may quote the file.


def _draw_page(request: bytes) -> bytes:
    from memvault.readers.pdf_picture import draw_page

    wanted, _, pdf = request.partition(b"\n")
    return draw_page(pdf, *json.loads(wanted))


@contextmanager
def _killed_after(seconds: float) -> Iterator[None]:
    """The kernel does the killing, so it also stops native code, and needs no parent to be awake."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, min(seconds, _ALARM_SECONDS_MAX))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _take_standard_output() -> IO[bytes]:
    """Keep the pipe for replies, so that a library that prints cannot garble one."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return replies


def _forbid_core_dumps() -> None:
    """A core dump would put the file's content on disk, unsealed."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # Linux ignores that limit when it pipes dumps to a collector.
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, ctypes.c_ulong(0))


def _cap_address_space(memory_mib: int) -> None:
    """A loose backstop between the parent's samples of resident memory, on systems that enforce it."""
    size_bytes = (2 * memory_mib + _ADDRESS_SPACE_SPARE_MIB) * MIB
    with suppress(ValueError, OverflowError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (size_bytes, size_bytes))


def _exit_with_parent(parent_id: int) -> None:
    # Linux's parent-death signal will not do: it fires when the *thread* that started us ends.
    while os.getppid() == parent_id:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    serve(dispatch.read)
