"""Child processes that do risky work: starting and ending one, talking to it, and the bounds it keeps.

Reading a file, interpreting a shell command, building a model and asking an agent's program all run so.
"""

import ctypes
import mmap
import os
import resource
import selectors
import signal
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

PYTHON = (sys.executable, "-P")
"""-P keeps the current directory, which may be a folder being imported, off the module path."""

_ALARM_SECONDS_MAX = 100_000_000  # The most that macOS accepts.
_ADDRESS_SPACE_SPARE_MIB = 1024
_PR_SET_DUMPABLE = 4
_HEADER = struct.Struct("!BQ")


class Child:
    """A process at the other end of two pipes. Closing it kills it, with all that it started."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """Raises `OSError` if it cannot start."""
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Its complaints may quote a file or a prompt.
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
        assert self.process.stdin
        assert self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self._parent_id, self._is_fed = os.getpid(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def feed(self, content: bytes) -> None:
        """Gives it the whole of its input, without waiting for it to read that."""

        def write() -> None:
            with suppress(BrokenPipeError), self.input:
                self.input.write(content)

        self._is_fed = True
        threading.Thread(target=write, daemon=True).start()

    def has_output(self, within_seconds: float) -> bool:
        """The end of its output counts too."""
        with selectors.DefaultSelector() as selector:
            selector.register(self.output, selectors.EVENT_READ)
            return bool(selector.select(within_seconds))

    def resident_bytes(self) -> int:
        """Zero when it cannot be told, as for a process that has just ended."""
        process_id = self.process.pid
        try:
            if sys.platform == "linux":
                return int(Path(f"/proc/{process_id}/statm").read_text().split()[1]) * mmap.PAGESIZE
            return int(subprocess.check_output(["/bin/ps", "-o", "rss=", "-p", str(process_id)])) * 1024
        except (OSError, ValueError, subprocess.CalledProcessError):
            return 0

    def close(self) -> None:
        if os.getpid() == self._parent_id:  # A fork must leave its parent's child alive.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.output.close()
        if not self._is_fed:
            with suppress(BrokenPipeError):
                self.input.close()


def send(pipe: IO[bytes], label: str, body: bytes = b"") -> None:
    """One frame: a label and a body."""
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
