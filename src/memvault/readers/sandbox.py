"""Reads files in a child process, so that a parser that hangs, swells or crashes costs only that file.

This contains accidents. It is no security boundary: the child has the owner's permissions.
"""

import json
import signal
import threading
from collections.abc import Sequence
from enum import StrEnum

from memvault.children import PYTHON, Child, receive, send
from memvault.domain.fields import MIB
from memvault.domain.reading import Format, Reading, ReadLimits
from memvault.errors import MemvaultError, Unavailable, Unreadable

CHILD_COMMAND = (*PYTHON, "-m", "memvault.readers.sandbox_child")
DRAW_PAGE = "draw page"
"""The label of a request whose body is a JSON line of page and quotes, then a PDF."""

_MEMORY_SAMPLE_SECONDS = 0.05
_KEPT_CHILD_BYTES_MAX = 256 * MIB


class ReplyLabel(StrEnum):
    """The labels that the child sends. A request to read is labelled with the file's format."""

    READY = "ready"
    READING = "reading"
    PICTURE = "picture"
    UNREADABLE = "unreadable"
    OUT_OF_MEMORY = "out of memory"
    FAILED = "failed"


class Sandbox:
    """A reader of files, one at a time, by a child that starts at first use. It is thread-safe."""

    def __init__(self, limits: ReadLimits) -> None:
        self._limits = limits
        self._turn = threading.Lock()
        self._child: _Child | None = None

    def read(self, content: bytes, file_format: Format) -> Reading:
        """Raises `Unreadable` when the file is at fault, and `Unavailable` when another try may work."""
        return Reading.model_validate_json(self._ask(file_format, content))

    def draw_page(self, pdf: bytes, page: int, quotes: Sequence[str], secrets: Sequence[str]) -> bytes:
        """As a PNG."""
        return self._ask(DRAW_PAGE, json.dumps([page, quotes, secrets]).encode() + b"\n" + pdf)

    def _ask(self, label: str, content: bytes) -> bytes:
        with self._turn:
            try:
                child = self._ready_child()
                reply, body = child.ask(label, content)
            except BaseException:  # Ctrl-C too: the reply still to come must not answer the next file.
                self._discard_child()
                raise
            # Freed memory seldom returns to the system, and would count against the next file.
            if child.peak_bytes > _KEPT_CHILD_BYTES_MAX:
                self._discard_child()
        if reply is ReplyLabel.UNREADABLE:
            raise Unreadable(body.decode())
        return body

    def close(self) -> None:
        """End the child now. A read in progress raises `Unavailable`; a later one starts a new child."""
        if child := self._child:
            child.process.terminate()
        with self._turn:
            self._discard_child()

    def _ready_child(self) -> "_Child":
        if self._child is None or self._child.process.poll() is not None:
            self._discard_child()
            self._child = _Child(self._limits)
            self._child.wait_until_ready()
        return self._child

    def _discard_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()


class _Child(Child):
    """One child process. It keeps the time limit itself; its memory is watched from here."""

    def __init__(self, limits: ReadLimits) -> None:
        self._limits = limits
        self.peak_bytes = 0
        try:
            super().__init__([*CHILD_COMMAND, limits.model_dump_json()])
        except OSError as error:
            raise Unavailable(f"The process that reads files cannot start: {error.strerror}.") from error

    def wait_until_ready(self) -> None:
        try:
            receive(self.output)
        except EOFError:
            raise Unavailable(
                "The process that reads files ended as it started. If this repeats, reinstall memvault."
            ) from None

    def ask(self, label: str, content: bytes) -> tuple[ReplyLabel, bytes]:
        """An answer or a refusal. After any error, this child is unfit for another file."""
        try:
            send(self.input, label, content)
            self._watch_memory_until_reply()
            label, body = receive(self.output)
        except (EOFError, BrokenPipeError):
            raise self._cause_of_death() from None
        reply = ReplyLabel(label)
        if reply is ReplyLabel.OUT_OF_MEMORY:
            raise self._out_of_memory()
        if reply is ReplyLabel.FAILED:
            raise Unreadable(f"the reader failed on it ({body.decode()}); it may be corrupt")
        return reply, body

    def _watch_memory_until_reply(self) -> None:
        while not self.has_output(_MEMORY_SAMPLE_SECONDS):
            self.peak_bytes = max(self.peak_bytes, self.resident_bytes())
            if self.peak_bytes > self._limits.parse_memory_mib * MIB:
                raise self._out_of_memory()

    def _out_of_memory(self) -> Unreadable:
        return Unreadable(
            f"needs more than {self._limits.parse_memory_mib} MiB of memory to read"
            " (setting `limits.parse_memory_mib`)"
        )

    def _cause_of_death(self) -> MemvaultError:
        status = self.process.wait()
        if status == -signal.SIGALRM:
            return Unreadable(
                f"takes more than {self._limits.parse_seconds:g} s to read (setting `limits.parse_seconds`)"
            )
        if status == -signal.SIGTERM:
            return Unavailable("The process that reads files was stopped before it finished.")
        return Unreadable("the reader crashed on it; it may be corrupt")
