"""What no hook is told, read from the end of the agent's own record once a turn is over.

Only Claude Code's transcript shows rewinds, and the words typed on rejecting a tool. Only Codex's rollouts
show the turns that were rolled back or reverted.
"""

import glob
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from memvault.hook.cleaning import Event
from memvault.hook.speakers import Rewind, Utterance, message_events, words_on_rejecting
from memvault.text.typed import TYPED, parts_of

Json = dict[str, Any]

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")

_REVERTED_NAME = r"rollout-.*_[0-9a-f-]{36}\.jsonl"
_LINE_BYTES_MAX = 2**24
_BEFORE_ANY_TURN = "2000-01-01T00:00:00Z"

_TAIL_BYTES = 4 * 2**20


def is_said(record: Json) -> bool:
    return not any(map(record.get, _NOT_SAID))


def is_from_owner(record: Json) -> bool:
    origin: str = (record.get("origin") or {}).get("kind", "human")
    return is_said(record) and origin == "human" and record.get("rowSource") != "harness"


def blocks_of(content: str | list[Json] | None, kind: str) -> list[Json]:
    return [block for block in content if block["type"] == kind] if isinstance(content, list) else []


def text_in(content: str | list[Json] | None) -> str:
    return content if isinstance(content, str) else "\n".join(b["text"] for b in blocks_of(content, "text"))


def rejection_in(record: Json, result: Json, call: Json) -> list[Utterance]:
    """An MCP server words its own errors, so there the record must say that the call was refused."""
    if decision := record.get("permissionDecision"):
        by_owner = decision.get("source") in ("user_reject", "user_abort")
    else:
        by_owner = "toolDenialKind" in record or not call.get("name", "mcp__").startswith("mcp__")
    if not (by_owner and result.get("is_error")):
        return []
    return words_on_rejecting(result["tool_use_id"], call.get("input"), text_in(result.get("content")))


class Branches:
    """A transcript's records as the tree that they form. A rewind gives one message a second next prompt.

    Parallel calls, hooks and local commands branch too, which undoes nothing.
    """

    def __init__(self, records: Sequence[Json]) -> None:
        self._records: dict[str, Json] = {}
        for record in records:
            if isinstance(record.get("uuid"), str) and isinstance(record.get("parentUuid", 0), str | None):
                self._records.setdefault(record["uuid"], record)
        self.replaced_by = self._replacements()
        """For each prompt that was rewound, the one that took its place."""

    def undone(self) -> set[str]:
        """Those prompts, and all that followed from them."""
        undone = set(self.replaced_by)
        for uuid, record in self._records.items():
            if _parent(record) in undone:
                undone.add(uuid)
        return undone

    def _replacements(self) -> dict[str, Json]:
        prompts = {uuid: n for n, (uuid, record) in enumerate(self._records.items()) if _is_prompt(record)}
        last_prompt_under: dict[str | None, int] = {}
        for uuid, record in reversed(self._records.items()):
            last = max(last_prompt_under.get(uuid, -1), prompts.get(uuid, -1))
            last_prompt_under[_parent(record)] = max(last_prompt_under.get(_parent(record), -1), last)
        follows: dict[str | None, str | None] = {}
        rivals: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
        for uuid, record in self._records.items():
            message = follows.get(_parent(record), _parent(record))
            if record.get("type") not in ("user", "assistant") and "logicalParentUuid" not in record:
                follows[uuid] = message
            # Versions from before `promptId` also begin a new chain where nothing was undone.
            elif uuid in prompts and (message or "promptId" in record):
                rivals[str(record.get("sessionId")), message].append(uuid)
        replaced_by: dict[str, Json] = {}
        for uuids in rivals.values():
            kept = max(uuids, key=lambda uuid: max(prompts[uuid], last_prompt_under.get(uuid, -1)))
            replaced_by |= {uuid: self._records[kept] for uuid in uuids if uuid != kept}
        return replaced_by


def _parent(record: Json) -> str | None:
    """A compaction starts a new chain, and names where the old one ended."""
    parent = record["parentUuid"] or record.get("logicalParentUuid")
    return parent if isinstance(parent, str) else None


def _is_prompt(record: Json) -> bool:
    """One that went to the model. A local command's record begins with its name."""
    try:
        content = record["message"]["content"]
        if record["type"] != "user" or not is_from_owner(record) or blocks_of(content, "tool_result"):
            return False
        origins = [part.origin for part in parts_of(text_in(content))]
    except (AttributeError, KeyError, TypeError):
        return False
    return origins[:1] == ["command-message"] or (TYPED in origins and origins[0] != "command-name")


class RolloutTurns:
    """When each standing turn of a rollout began, since a rollback only says how many it drops."""

    def __init__(self) -> None:
        self._starts: list[str] = []
        self._task_start: str | None = None
        self._spelling: str | None = None
        """How this task records a prompt. One that does it both ways is counted by the first."""

    def rollback_in(self, record: Json) -> Rewind | None:
        """Give it every record, in order."""
        match record.get("type") == "event_msg" and record.get("payload"):
            case {"type": "task_started"}:
                self._task_start, self._spelling = record["timestamp"], None
            case {"type": "user_message"} | {"type": "item_completed", "item": {"type": "UserMessage"}}:
                self._spelling = self._spelling or record["payload"]["type"]
                if record["payload"]["type"] == self._spelling:
                    self._starts.append(self._task_start or record["timestamp"])
                    self._task_start = None  # What is typed while the agent works counts as a turn too.
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0 and self._starts:
                start, self._starts = self._starts[-count:][0], self._starts[:-count]
                return Rewind(start, record["timestamp"])
        return None


def is_reverted(path: str) -> bool:
    """A reverted thread goes on in a new file, which has an id of its own after the thread's."""
    return re.fullmatch(_REVERTED_NAME, os.path.basename(path)) is not None


def revert_of(path: str) -> Rewind | None:
    """What such a file left behind in the one before it. None if that cannot be read."""
    with suppress(OSError, LookupError, TypeError, ValueError):
        meta = _record_at(path, 0)
        if not (base := meta["payload"].get("history_base")):
            return Rewind(_BEFORE_ANY_TURN, meta["timestamp"])
        day, name = glob.escape(os.path.dirname(path)), f"rollout-*{glob.escape(base['thread_id'])}.jsonl"
        for folder in (day, os.path.join(day, *[os.pardir] * 3, *["[0-9]*"] * 3)):
            for earlier in glob.iglob(os.path.join(folder, name)):
                return Rewind(_record_at(earlier, base["end_byte_offset"])["timestamp"], meta["timestamp"])
    return None


def _record_at(path: str, offset: int) -> Json:
    with open(path, "rb") as file:
        file.seek(offset)
        return dict(json.loads(file.readline(_LINE_BYTES_MAX)))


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
        yield from filter(None, map(RolloutTurns().rollback_in, _records(tail)))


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
