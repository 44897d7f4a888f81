"""`codex app-server`, with its bytes, signals and exit status passed through, and overheard on the way."""

import json
import os
import select
import signal
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NoReturn

from memvault.client.contact import drain_spool
from memvault.client.remote import RemoteBackend
from memvault.domain.fields import MIB
from memvault.domain.session import Channel
from memvault.errors import MemvaultError, Unavailable, whereabouts
from memvault.features.histories.client.events import Json, RecordedEvent, as_events, rewind_fields
from memvault.features.histories.client.placement import place_of
from memvault.features.histories.client.rollouts import is_sub_agent, item_fields
from memvault.hook import failures
from memvault.hook.agent_records import codex_rewinds
from memvault.hook.connection import load_connection
from memvault.hook.speakers import answers_to
from memvault.hook.spool import Spool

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

_STDIN, _STDOUT = 0, 1
_CHUNK_BYTES = 2**16
_QUIET_SECONDS = 0.2
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


class Threads:
    """The threads of a running App Server, whose messages become events.

    Only those whose directory is known are captured, since another's project may be excluded.
    """

    def __init__(self) -> None:
        self._directories: dict[str, str] = {}
        self._questions: dict[int | str, Json] = {}
        """By the id of the request that the client has yet to answer."""

    def events_in(self, message: Json, client: str | None) -> list[Json]:
        match message:
            case {"method": "item/completed", "params": {"threadId": thread} as completed}:
                if thread in self._directories and (
                    item := item_fields(completed["item"], completed["turnId"])
                ):
                    return self._events(thread, [item], client)
            case {"method": "item/tool/requestUserInput", "id": request, "params": dict(asked)}:
                self._questions[request] = asked
            case {"id": request, "result": {"answers": _} as answers} if request in self._questions:
                asked = self._questions.pop(request)
                said = answers_to("request_user_input", asked["itemId"], asked, answers)
                return self._events(asked["threadId"], (each._asdict() for each in said), client)
            case {"method": "turn/start", "params": {"threadId": thread, "cwd": str(directory)}}:
                if thread in self._directories:
                    self._directories[thread] = directory
            case {"result": {"thread": dict(thread), "cwd": str(directory)}}:  # Started, resumed or forked.
                # Editors use ephemeral threads for chores of their own, such as writing a title.
                if not (thread.get("ephemeral") or is_sub_agent(thread.get("source"))):
                    self._directories[thread["id"]] = directory
            case {
                "result": {"thread": {"id": thread, "path": str(path)}}
            }:  # Perhaps reverted or rolled back.
                rewinds = codex_rewinds(path)
                return self._events(thread, (rewind_fields(r) | {"time": r.end} for r in rewinds), client)
        return []

    def _events(self, thread: str, happened: Iterable[Json], client: str | None) -> list[Json]:
        directory = self._directories.get(thread)
        if directory is None or (place := place_of(directory, marking=True)).refusal:
            return []
        shared = {"agent": "codex", "session": thread, "time": datetime.now(UTC), "directory": directory}
        where = {"workspace": place.workspace, "project": place.project, "via": Channel.APP_SERVER.value}
        recordings = (RecordedEvent.model_validate(shared | fields) for fields in happened)
        return [event for each in recordings for event in as_events(each, client=client, **where)]


class AppServerCapture:
    """Capture beside the relay. Whoever hands bytes over never waits, and never sees an error.

    One thread spools and another delivers, so that a hanging server cannot keep events off the disk.
    """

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


def run_app_server(codex: str, arguments: Sequence[str], home: str) -> NoReturn:
    """Takes over this process's standard streams, and ends it as Codex ended."""
    try:
        child = subprocess.Popen(
            [codex, "app-server", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    except OSError as error:
        raise Unavailable(f"{codex} cannot be started ({error.strerror}). Name it with --codex.") from None
    for number in _FORWARDED:
        signal.signal(number, lambda received, _: child.send_signal(received))
    assert child.stdin
    assert child.stdout
    recorder = AppServerCapture(home)
    threading.Thread(target=_relay_input, args=(child.stdin, recorder), daemon=True).start()
    _relay_output(child, child.stdout, recorder)
    status = child.wait()
    recorder.finish()
    _end_as(status)


def _relay_input(pipe: IO[bytes], recorder: AppServerCapture) -> None:
    with suppress(OSError), pipe:
        while select.select([_STDIN], [], []) and (chunk := os.read(_STDIN, _CHUNK_BYTES)):
            recorder.overhear("client", chunk)  # First, so that a request is known before its answer.
            _write_all(pipe.fileno(), chunk)


def _relay_output(child: subprocess.Popen[bytes], pipe: IO[bytes], recorder: AppServerCapture) -> None:
    """If the client stops reading, the pipe is closed, so that Codex notices as it would have."""
    with suppress(OSError), pipe:
        while True:
            has_ended = child.poll() is not None  # Something that it started may keep the pipe open.
            if select.select([pipe], [], [], _QUIET_SECONDS)[0]:
                if not (chunk := os.read(pipe.fileno(), _CHUNK_BYTES)):
                    return
                recorder.overhear("server", chunk)
                _write_all(_STDOUT, chunk)
            elif has_ended:
                return


def _write_all(descriptor: int, chunk: bytes) -> None:
    while chunk:
        try:
            chunk = chunk[os.write(descriptor, chunk) :]
        except BlockingIOError:  # A client may hand over a pipe that does not block.
            select.select([], [descriptor], [])


def _end_as(status: int) -> NoReturn:
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status if status >= 0 else 128 - status)  # Threads may still be waiting on a pipe or a server.
