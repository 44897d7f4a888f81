"""What no hook is told, read from the end of the agent's own record once a turn is over."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from memvault.client.hook.claude_records import Branches, Json, blocks_of, rejection_in
from memvault.client.hook.codex_records import Turns, is_reverted, revert_of
from memvault.client.hook.shedding import Event
from memvault.client.hook.speakers import Rewind, message_events

_TAIL_BYTES = 4 * 2**20


def missed_events(agent: str, session: str, path: object) -> list[Event]:
    """Each with its own time. The record is nobody's promise, so one of another shape gives nothing."""
    events: list[Event] = []
    with suppress(OSError, AttributeError, LookupError, TypeError, ValueError, OverflowError):
        if isinstance(path, str) and os.path.isfile(path):
            events.extend((_of_codex if agent == "codex" else _of_claude)(session, path))
    return events


def codex_rewinds(path: str) -> Iterator[Rewind]:
    if is_reverted(path) and (revert := revert_of(path)):
        yield revert
    if os.path.isfile(path) and b"thread_rolled_back" in (tail := _tail(path)):
        yield from filter(None, map(Turns().rollback_in, _records(tail)))


def _of_codex(session: str, path: str) -> Iterator[Event]:
    return (_rewind(session, rewind) for rewind in codex_rewinds(path))


def _of_claude(session: str, path: str) -> Iterator[Event]:
    records = [record for record in _records(_tail(path)) if record.get("sessionId") == session]
    news = records[_end_of_last_turn(records) :]
    uuids, replaced_by = {record.get("uuid") for record in news}, Branches(records).replaced_by
    for record in records:
        kept = replaced_by.get(record.get("uuid", ""))
        # Without an id, a prompt that is typed again is the same event, and must stand.
        if kept and kept["uuid"] in uuids and record.get("promptId"):
            yield _rewind(session, Rewind(record["timestamp"], kept["timestamp"]))
    calls: dict[str, Json] = {}
    for record in news:
        content = record["message"]["content"] if record["type"] in ("user", "assistant") else None
        calls.update((call["id"], call) for call in blocks_of(content, "tool_use"))
        for result in blocks_of(content, "tool_result"):
            for said in rejection_in(record, result, calls.get(result["tool_use_id"], {})):
                yield from (e | {"time": _local(record["timestamp"])} for e in message_events(session, said))


def _end_of_last_turn(records: list[Json]) -> int:
    """Of the last one that ran this hook, which an interrupted one does not."""
    end = latest = 0
    for number, record in enumerate(records, 1):
        if record["type"] == "assistant" and record["message"].get("stop_reason") == "end_turn":
            latest = number
        elif record["type"] == "user":
            end = latest
    return end


def _rewind(session: str, rewind: Rewind) -> Event:
    return rewind.as_event(session) | {"time": _local(rewind.end)}


def _local(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().isoformat()


def _tail(path: str) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
        return file.read(_TAIL_BYTES)


def _records(tail: bytes) -> Iterator[Json]:
    for line in tail.split(b"\n"):
        with suppress(ValueError, RecursionError):  # The first line and the last may be cut.
            if isinstance(record := json.loads(line), dict):
                yield record
