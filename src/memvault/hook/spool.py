"""The spool: events wait here, sealed and in order, until the vault says that they are durable.

Each is one line of a segment, and the segments' names sort by age. A line stands alone, so a torn or damaged
one costs no other. When the spool is full, delivered events go first, then tool output, and a gap says so.
"""

import errno
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cached_property
from typing import Any, NamedTuple

from memvault.disk import (
    append_lines,
    held_lock,
    names_in,
    padded,
    private,
    read_appended,
    remove_drafts,
    remove_if_present,
    replace_file,
    sync_directory,
)
from memvault.domain.agents import event_id
from memvault.domain.statements import Epoch
from memvault.hook import failures
from memvault.hook.cleaning import Event
from memvault.hook.connection import spool_bytes_max
from memvault.hook.seal import Seal
from memvault.text.strings import without_surrogates

WAITING, LEAN, ASIDE, KEPT = ".waiting", ".lean", ".aside", ".kept"
"""A lean segment waits too, but has no tool output left to shed. A kept one was delivered."""

_SEGMENT_BYTES = 2**20

Send = Callable[[list[Event]], list[dict[str, Any]]]

BATCH_EVENTS_MAX = 500
BATCH_BYTES_MAX = 4 * 2**20 - 2**16
_HURRIED_BATCH_EVENTS_MAX = 100  # Small enough to be acknowledged before a hook has to leave.
_GAP_RESERVE_BYTES = 2**16

_SHED = "[memvault shed this output: the spool was full]"
_OUTPUT_CHARS_KEPT = 200  # Shedding less would save less than its gap takes.
_PLACE = ("workspace", "session", "agent", "time", "via", "project", "client")


class Segments:
    """The spool's files. Every change is made under `locked`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def locked(self, purpose: str = "write", deadline: float | None = None) -> AbstractContextManager[None]:
        """Raises `BlockingIOError` if it is not free by the deadline."""
        seconds = None if deadline is None else deadline - time.monotonic()
        return held_lock(self._path(f"{purpose}.lock"), wait_seconds=seconds)

    def names(self, *states: str) -> list[str]:
        return [name for name in names_in(self._folder) if name.endswith(states)]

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

    def keep(self, name: str, lines: Sequence[bytes], epoch: Epoch) -> None:
        """Few files, since every append adds up their sizes."""
        newest = (self.names(kept_in(epoch)) or [""])[-1]
        has_room = newest and os.path.getsize(self._path(newest)) < _SEGMENT_BYTES
        self._extend(newest if has_room else _in_state(name, kept_in(epoch)), lines)

    def split(self, name: str, lines_by_state: Mapping[str, Sequence[bytes]]) -> None:
        """Its other lines are destroyed. A kill can double a line, and loses none."""
        for state, lines in lines_by_state.items():
            if lines:
                self._extend(_in_state(name, state), lines)
        self.remove(name)

    def remove(self, name: str) -> None:
        remove_if_present(self._path(name))

    def rewrite(self, name: str, lines: Sequence[bytes]) -> None:
        if lines:
            replace_file(self._path(name), padded(self._folder, b"\n".join(lines) + b"\n"))
        else:
            remove_if_present(self._path(name))

    def move(self, name: str, state: str) -> None:
        """It keeps its place in the order."""
        target = _in_state(name, state)
        if os.path.exists(self._path(target)):
            self.rewrite(target, self.read(name) + self.read(target))
            remove_if_present(self._path(name))
        else:
            os.replace(self._path(name), self._path(target))

    def sweep(self) -> None:
        """Remove what a killed rewrite left behind."""
        remove_drafts(self._folder)
        for name in names_in(self._folder):
            if name.endswith(".draft"):  # As format 1 named them.
                remove_if_present(os.path.join(self._folder, name))

    def _newest_with_room(self) -> str:
        newest = (self.names(WAITING, LEAN) or ["0"])[-1]
        if newest.endswith(WAITING) and os.path.getsize(self._path(newest)) < _SEGMENT_BYTES:
            return newest
        number = max(time.time_ns(), int(newest.partition(".")[0]) + 1)  # The clock may have gone back.
        return f"{number:020}{WAITING}"

    def _extend(self, name: str, lines: Sequence[bytes]) -> None:
        descriptor = private(self._path(name), os.O_RDWR | os.O_CREAT)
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


def kept_in(epoch: Epoch) -> str:
    return f".{epoch}{KEPT}"


def aside_since(epoch: Epoch) -> str:
    """For events that the vault had not forgotten at its last purge."""
    return f".{epoch.vault}-{epoch.forgetting}{ASIDE}"


def has_passed(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def _in_state(name: str, state: str) -> str:
    return name.partition(".")[0] + state


class SpoolFull(OSError):
    """Even without tool output there is no room. The gap has been recorded."""


class SpoolStatus(NamedTuple):
    """How many events wait, were set aside and are kept, and their size on disk."""

    events: int
    bytes: int
    set_aside: int
    last_failure: str | None
    kept: int


class Spool:
    """This client's queue of captured events."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._segments = Segments(os.path.join(home, "spool"))
        self._failures = failures.Failures(home)

    def append(self, events: list[Event]) -> None:
        """Returns once they are on disk. Raises `OSError` if they are not."""
        lines = self._sealed(events)
        bound = spool_bytes_max(self._home)
        usable = bound - min(_GAP_RESERVE_BYTES, bound // 8)
        with self._segments.locked():
            if not self._fits(lines, usable) and not self._shed_kept_until(lambda: self._fits(lines, usable)):
                self._failures.note(failures.FULL, "The spool was full, and tool output was shed.")
                self._shed_until(lambda: self._fits(lines, usable))
                if not self._fits(lines, usable):
                    lines = self._sealed(without_tool_output(events))
                if not self._fits(lines, usable):
                    self._record_refusal(events, bound)
                    raise SpoolFull(errno.ENOSPC, "the spool is full")
            self._segments.append(lines)

    def drain(self, send: Send, deadline: float | None = None) -> int:
        """Deliver what waits, and count what the vault now holds of it. Errors of `send` pass through.

        `deadline` is on the clock of `time.monotonic`. No batch is begun after it.
        """
        if not self._segments.names(WAITING, LEAN):
            return 0
        with ExitStack() as held:
            try:  # One drain at a time keeps the order. Appending goes on meanwhile.
                held.enter_context(self._segments.locked("drain", deadline))
            except BlockingIOError:
                return 0
            names = self._segments.names(WAITING, LEAN)
            delivered = sum(self._drain_segment(name, send, deadline) for name in names)
        if delivered:
            self._failures.resolve(failures.DELIVERY)
        return delivered

    def retry(self) -> int:
        """Put the events that were set aside back in line, and count them."""
        with self._segments.locked("drain"), self._segments.locked():
            count = self._count(ASIDE)
            for name in self._segments.names(ASIDE):
                self._segments.move(name, WAITING)
        self._failures.resolve(failures.SET_ASIDE)
        return count

    def discard(self) -> None:
        """Destroy the events that were set aside."""
        with self._segments.locked("drain"), self._segments.locked():
            for name in self._segments.names(ASIDE):
                self._segments.remove(name)
        self._failures.resolve(failures.SET_ASIDE)

    def status(self) -> SpoolStatus:
        waiting, aside = self._count(WAITING, LEAN), self._count(ASIDE)
        return SpoolStatus(
            waiting, self._segments.size_bytes(), aside, self._failures.last(), self._count(KEPT)
        )

    @cached_property
    def _seal(self) -> Seal:
        return Seal(self._home, "spool")

    def _sealed(self, events: list[Event]) -> list[bytes]:
        documents = (without_surrogates(json.dumps(event, ensure_ascii=False)) for event in events)
        return [self._seal.close(document.encode()) for document in documents]

    def _count(self, *states: str) -> int:
        return sum(len(self._segments.read(name)) for name in self._segments.names(*states))

    def _fits(self, lines: list[bytes], bound: int) -> bool:
        return self._segments.size_bytes() + sum(len(line) + 1 for line in lines) <= bound

    def _shed_kept_until(self, has_room: Callable[[], bool]) -> bool:
        """The vault has these, so nothing is missing and no gap is recorded."""
        for name in self._segments.names(KEPT):
            self._segments.remove(name)
            if has_room():
                return True
        return False

    def _shed_until(self, has_room: Callable[[], bool]) -> None:
        for name in self._segments.names(WAITING):
            opened = {line: self._seal.open(line) for line in self._segments.read(name)}
            events = [json.loads(content) for content in opened.values() if content]
            if (lean := without_tool_output(events)) != events:
                damaged = [line for line, content in opened.items() if not content]
                self._segments.rewrite(name, self._sealed(lean) + damaged)
            self._segments.move(name, LEAN)
            if has_room():
                return

    def _record_refusal(self, events: list[Event], bound: int) -> None:
        """One gap for each session, for as long as the spool stays full."""
        self._failures.note(failures.FULL, "The spool was full, and events were not captured.")
        names = self._segments.names(WAITING, LEAN) or [""]
        reason = "Events were not captured, because the spool was full."
        gaps = {made["id"]: made for made in (gap(event, reason, names[0]) for event in events)}
        newest = self._segments.read(names[-1]) if names[-1] else []
        for content in filter(None, map(self._seal.open, newest)):
            gaps.pop(json.loads(content).get("id"), None)
        lines = self._sealed(list(gaps.values()))
        if lines and self._fits(lines, bound):
            if names[-1].endswith(LEAN):  # Beside the other gaps, where the next refusal looks.
                self._segments.move(names[-1], WAITING)
            self._segments.append(lines)

    def _drain_segment(self, name: str, send: Send, deadline: float | None) -> int:
        if has_passed(deadline):
            return 0
        with self._segments.locked():
            lines = self._segments.read(name)
        contents, refused = {}, {}
        delivered: dict[bytes, Epoch | None] = {}
        for line in lines:
            content = self._seal.open(line)
            if content is None or len(content) > BATCH_BYTES_MAX:
                refused[line] = "it is too large" if content else "it is damaged, or its key is gone"
            else:
                contents[line] = content
        try:
            for batch in _batches(contents, deadline):
                answers = send([json.loads(contents[line]) for line in batch])
                if len(answers) != len(batch):
                    raise OSError(errno.EPROTO, "the answer does not match the events that were sent")
                for line, answer in zip(batch, answers, strict=True):
                    if answer["outcome"] in ("stored", "duplicate"):
                        delivered[line] = Epoch.of(epoch) if (epoch := answer.get("keep_in_era")) else None
                    else:
                        refused[line] = str(answer.get("reason") or "the vault rejected it")
        finally:
            if delivered or refused or not lines:
                self._settle(name, delivered, refused)
        return len(delivered)

    def _settle(self, name: str, delivered: dict[bytes, Epoch | None], refused: dict[bytes, str]) -> None:
        with self._segments.locked():
            if refused:
                self._segments.set_aside(name, list(refused))
                reason = next(iter(refused.values()))[:300].rstrip(".")
                self._failures.note(failures.SET_ASIDE, f"An event was set aside: {reason}.")
            for epoch in set(filter(None, delivered.values())):
                with suppress(OSError):  # A full disk must not keep the spool from emptying.
                    self._segments.keep(name, [line for line in delivered if delivered[line] == epoch], epoch)
            settled = {*delivered, *refused}
            # Read again, for what was appended while the batches were away.
            self._segments.rewrite(name, [line for line in self._segments.read(name) if line not in settled])
            self._segments.sweep()


def without_tool_output(events: list[Event]) -> list[Event]:
    """The calls stay, with their commands and files. Each session that lost output gains one gap."""
    kept, gaps = [], {}
    for event in events:
        text = event.get("text")
        if event.get("kind") == "tool" and isinstance(text, str) and len(text) > _OUTPUT_CHARS_KEPT:
            kept.append(event | {"text": _SHED, "cut_chars": event.get("cut_chars", 0) + len(text)})
            reason = "Tool output was shed, because the spool was full."
            gaps[event.get("workspace"), event.get("session")] = gap(event, reason, str(event.get("id")))
        else:
            kept.append(event)
    return [*kept, *gaps.values()]


def gap(beside: Event, reason: str, mark: str) -> Event:
    place = {name: beside[name] for name in _PLACE if name in beside}
    return place | {"id": event_id(str(beside.get("session")), "gap", mark), "kind": "gap", "text": reason}


def _batches(contents: dict[bytes, bytes], deadline: float | None) -> Iterator[list[bytes]]:
    events_max = BATCH_EVENTS_MAX if deadline is None else _HURRIED_BATCH_EVENTS_MAX
    batch: list[bytes] = []
    size = 0
    for line, content in contents.items():
        if len(batch) == events_max or size + len(content) > BATCH_BYTES_MAX:
            yield batch
            if has_passed(deadline):
                return
            batch, size = [], 0
        batch.append(line)
        size += len(content)
    if batch:
        yield batch
