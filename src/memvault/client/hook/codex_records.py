"""What only Codex's rollouts show: the turns that were rolled back or reverted."""

import glob
import json
import os
import re
from contextlib import suppress
from typing import Any

from memvault.client.hook.speakers import Rewind

Json = dict[str, Any]

_REVERTED_NAME = r"rollout-.*_[0-9a-f-]{36}\.jsonl"
_LINE_BYTES_MAX = 2**24
_BEFORE_ANY_TURN = "2000-01-01T00:00:00Z"


class Turns:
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
