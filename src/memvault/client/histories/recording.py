"""Capture beside a relay. Whoever hands bytes over never waits, and never sees an error."""

import json
import threading
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue

from memvault.client.histories.live import Threads
from memvault.client.hook import failures
from memvault.client.hook.connection import load_connection
from memvault.client.hook.spool import Spool
from memvault.client.remote import RemoteBackend
from memvault.client.spooled import drain_spool
from memvault.domain.errors import MemvaultError, whereabouts
from memvault.domain.limits import MIB

BACKLOG_BYTES_MAX = 128 * MIB
_SPOOLING_SECONDS_MAX = 5
_DELIVERY_SECONDS_MAX = 1
_TELLING = (
    b"item/completed",
    b"turn/start",
    b"turn/completed",
    b'"thread"',
    b"requestUserInput",
    b'"answers"',
)


class Recorder:
    """One thread spools and another delivers, so that a hanging server cannot keep events off the disk."""

    def __init__(self, home: str) -> None:
        self._home, self._failures, self._threads = home, failures.Failures(home), Threads()
        self._chunks: SimpleQueue[tuple[str, bytes] | None] = SimpleQueue()
        self._turns: SimpleQueue[bool] = SimpleQueue()
        self._backlog_bytes, self._counting = 0, threading.Lock()
        self._spooling = threading.Thread(target=self._spool_all, daemon=True)
        self._delivering = threading.Thread(target=self._deliver_all, daemon=True)
        self._spooling.start()
        self._delivering.start()

    def overhear(self, stream: str, chunk: bytes) -> None:
        with self._counting:
            if self._backlog_bytes + len(chunk) > BACKLOG_BYTES_MAX:
                chunk = b""  # Stands for the hole.
            self._backlog_bytes += len(chunk)
        self._chunks.put((stream, chunk))

    def finish(self) -> None:
        """What is not delivered by then stays in the spool."""
        self._chunks.put(None)
        self._spooling.join(_SPOOLING_SECONDS_MAX)
        if self._spooling.is_alive():
            self._lose("it ended before they were spooled")
        self._turns.put(False)
        self._delivering.join(_DELIVERY_SECONDS_MAX)

    def _spool_all(self) -> None:
        unfinished: defaultdict[str, bytearray] = defaultdict(bytearray)
        for stream, chunk in iter(self._chunks.get, None):
            pending = unfinished[stream]
            pending += chunk
            if not chunk:
                self._lose("a message was too large, or too many came at once")
                unfinished[stream] = bytearray()
                self._release(len(pending))
            elif b"\n" in chunk:
                *lines, unfinished[stream] = pending.split(b"\n")
                for line in lines:
                    self._spool(line)
                self._release(len(pending) - len(unfinished[stream]))

    def _release(self, size_bytes: int) -> None:
        with self._counting:
            self._backlog_bytes -= size_bytes

    def _spool(self, line: bytearray) -> None:
        if not any(word in line for word in _TELLING):  # Most lines are streamed fragments.
            return
        try:
            message, connection = json.loads(line), load_connection(self._home)
            if events := self._threads.events_in(message, connection and connection.client):
                Spool(self._home).append(events)
            if message.get("method") == "turn/completed":
                self._turns.put(True)
        except OSError as error:
            self._lose(error.strerror or "the spool cannot be written")
        except Exception as error:
            self._lose(f"a message could not be read ({whereabouts(error)})")

    def _deliver_all(self) -> None:
        while self._turns.get():
            try:
                if connection := load_connection(self._home):
                    with closing(RemoteBackend(connection.url, connection.token)) as backend:
                        drain_spool(Path(self._home), backend)
            except Exception as error:
                cause = str(error) if isinstance(error, MemvaultError) else whereabouts(error)
                self._failures.note(failures.DELIVERY, f"Events wait in the spool. {cause}")

    def _lose(self, cause: str) -> None:
        self._failures.note(failures.CAPTURE, f"`memvault app-server` missed events: {cause}.")
