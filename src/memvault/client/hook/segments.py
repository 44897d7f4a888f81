"""The spool's files: one sealed event a line, in segments whose names sort by age.

A line stands alone, so a torn or damaged one costs no other. Every change is made under `locked`.
"""

import fcntl
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from memvault.client.hook import files
from memvault.disk import append_lines, padded, read_appended, sync_directory
from memvault.domain.statements import Era

WAITING, LEAN, ASIDE, KEPT = ".waiting", ".lean", ".aside", ".kept"
"""A lean segment waits too, but has no tool output left to shed. A kept one was delivered."""

_SEGMENT_BYTES = 2**20
_POLL_SECONDS = 0.005


class Segments:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    @contextmanager
    def locked(self, purpose: str = "write", deadline: float | None = None) -> Iterator[None]:
        """The system frees the lock of a process that is killed."""
        files.make_folder(self._folder)
        with open(self._path(f"{purpose}.lock"), "ab", opener=files.private) as lock:
            while True:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | (0 if deadline is None else fcntl.LOCK_NB))
                    break
                except BlockingIOError:
                    if deadline is not None and time.monotonic() >= deadline:
                        raise
                    time.sleep(_POLL_SECONDS)
            yield

    def names(self, *states: str) -> list[str]:
        return [name for name in files.names(self._folder) if name.endswith(states)]

    def size_bytes(self) -> int:
        total = 0
        for name in self.names(WAITING, LEAN, ASIDE, KEPT):
            with suppress(FileNotFoundError):
                total += os.path.getsize(self._path(name))
        return total

    def read(self, name: str) -> list[bytes]:
        return read_appended(self._path(name)).split()

    def append(self, lines: Sequence[bytes]) -> None:
        start = size = 0
        for end, line in enumerate(lines, 1):
            size += len(line)
            if size >= _SEGMENT_BYTES or end == len(lines):
                self._extend(self._newest_with_room(), lines[start:end])
                start, size = end, 0

    def set_aside(self, name: str, lines: Sequence[bytes]) -> None:
        self._extend(_in_state(name, ASIDE), lines)

    def keep(self, name: str, lines: Sequence[bytes], era: Era) -> None:
        """Few files, since every append adds up their sizes."""
        newest = (self.names(kept_in(era)) or [""])[-1]
        has_room = newest and os.path.getsize(self._path(newest)) < _SEGMENT_BYTES
        self._extend(newest if has_room else _in_state(name, kept_in(era)), lines)

    def split(self, name: str, lines_by_state: Mapping[str, Sequence[bytes]]) -> None:
        """Its other lines are destroyed. A kill can double a line, and loses none."""
        for state, lines in lines_by_state.items():
            if lines:
                self._extend(_in_state(name, state), lines)
        self.remove(name)

    def remove(self, name: str) -> None:
        files.remove(self._path(name))

    def rewrite(self, name: str, lines: Sequence[bytes]) -> None:
        if lines:
            files.write(self._path(name), padded(self._folder, b"\n".join(lines) + b"\n"))
        else:
            files.remove(self._path(name))

    def move(self, name: str, state: str) -> None:
        """It keeps its place in the order."""
        target = _in_state(name, state)
        if os.path.exists(self._path(target)):
            self.rewrite(target, self.read(name) + self.read(target))
            files.remove(self._path(name))
        else:
            os.replace(self._path(name), self._path(target))

    def sweep(self) -> None:
        """Remove what a killed rewrite left behind."""
        for name in self.names(".draft"):
            files.remove(self._path(name))

    def _newest_with_room(self) -> str:
        newest = (self.names(WAITING, LEAN) or ["0"])[-1]
        if newest.endswith(WAITING) and os.path.getsize(self._path(newest)) < _SEGMENT_BYTES:
            return newest
        number = max(time.time_ns(), int(newest.partition(".")[0]) + 1)  # The clock may have gone back.
        return f"{number:020}{WAITING}"

    def _extend(self, name: str, lines: Sequence[bytes]) -> None:
        descriptor = files.private(self._path(name), os.O_RDWR | os.O_CREAT)
        size = os.fstat(descriptor).st_size
        try:
            # The first line end closes whatever a killed writer left.
            append_lines(descriptor, b"\n" + b"\n".join(lines))
        finally:
            os.close(descriptor)
        if size == 0:
            sync_directory(self._folder)

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)


def kept_in(era: Era) -> str:
    return f".{era}{KEPT}"


def aside_since(era: Era) -> str:
    """For events that the vault had not forgotten at its last purge."""
    return f".{era.vault}-{era.forgetting}{ASIDE}"


def has_passed(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def _in_state(name: str, state: str) -> str:
    return name.partition(".")[0] + state
