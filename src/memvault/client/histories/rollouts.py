"""Codex rollouts. Messages come from its events: its model input also holds what it injected."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from memvault.client.histories.codex_items import is_sub_agent, item_fields, prompt_fields, script_of
from memvault.client.histories.happenings import Complain, Happening, Json, Records, text_of, tolerating
from memvault.domain.errors import Unreadable
from memvault.domain.session import EventKind


def recognises(record: Json) -> bool:
    return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record


def read(records: Records, complain: Complain) -> Iterator[Happening]:
    rollout = _Rollout()
    for where, record in records:
        with tolerating(where, complain):
            if happening := rollout.take(record):
                yield happening


@dataclass
class _Rollout:
    session: str | None = None
    of_sub_agent: bool = False
    directory: str | None = None
    turn: str | None = None
    predates_items: bool = False
    calls: dict[str, Json] = field(default_factory=dict)

    def take(self, record: Json) -> Happening | None:
        fields = self._fields(record)
        if fields is None:
            return None
        if self.session is None:
            raise Unreadable("its `session_meta` line, which names the session, is missing or damaged")
        # What a fork copied from its parent still names the parent's thread.
        thread = None if self.of_sub_agent else record["payload"].get("thread_id")
        happening = Happening(
            agent="codex",
            session=thread or self.session,
            time=record["timestamp"],
            directory=self.directory,
            **fields,
        )
        return None if self.of_sub_agent and happening.is_message else happening

    def _fields(self, record: Json) -> Json | None:
        payload = record.get("payload")
        match record["type"], payload:
            case "session_meta", _ if self.session is None:
                self._begin(record["payload"])
            case "turn_context", {"cwd": directory}:
                self.directory, self.turn = directory, record["payload"].get("turn_id", self.turn)
            case "event_msg", _:
                return self._event(record["payload"], self.turn or record["timestamp"])
            case "response_item", {"call_id": _} if self.predates_items:
                return self._old_call(record["payload"])
        return None

    def _begin(self, meta: Json) -> None:
        self.of_sub_agent, self.directory = is_sub_agent(meta.get("source")), meta["cwd"]
        self.session = (self.of_sub_agent and meta.get("session_id")) or meta["id"]

    def _event(self, event: Json, turn: str) -> Json | None:
        match event["type"]:
            case "task_started":
                self.turn = event.get("turn_id")
            case "item_completed":
                self.predates_items &= event["item"]["type"] != "UserMessage"
                return item_fields(event["item"], event["turn_id"])
            case "user_message":
                self.predates_items = True
                return prompt_fields(event["message"], turn)
            case "agent_message":
                return {"kind": EventKind.REPLY, "mark": turn, "text": event["message"]}
        return None

    def _old_call(self, item: Json) -> Json | None:
        if "output" not in item:
            self.calls[item["call_id"]] = item
            return None
        call = self.calls.pop(item["call_id"], {})
        tool, command = call.get("name"), call.get("arguments") or call.get("input")
        with suppress(TypeError, ValueError):
            match json.loads(command or ""):
                case {"cmd": script} | {"command": script}:
                    tool, command = "Bash", script_of(script)
        fields = {"kind": EventKind.TOOL, "mark": item["call_id"], "tool": tool, "command": command}
        return fields | {"text": text_of(item["output"])}
