"""Codex rollouts, and the completed items that they share with the App Server, spelt differently.

Messages come from a rollout's events, since its model input also holds what Codex injected.
"""

import json
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from memvault.domain.session import EventKind
from memvault.errors import Unreadable
from memvault.features.histories.client.events import (
    Complain,
    Json,
    RecordedEvent,
    Records,
    complain_of_unknown,
    prompt_fields,
    rewind_fields,
    text_of,
    tolerating,
)
from memvault.hook.agent_records import RolloutTurns, is_reverted, revert_of
from memvault.hook.speakers import QUESTION_TOOLS, Rewind, answers_to

KNOWN_ITEMS = frozenset(
    """
    usermessage agentmessage commandexecution filechange mcptoolcall hookprompt functioncalloutput plan
    reasoning dynamictoolcall collabagenttoolcall subagentactivity websearch imageview sleep imagegeneration
    enteredreviewmode exitedreviewmode contextcompaction extension
    """.split()  # noqa: SIM905
)

_KNOWN_TYPES = frozenset(
    """
    session_meta turn_context event_msg response_item compacted world_state token_usage_record
    retained_context inter_agent_communication inter_agent_communication_metadata
    """.split()  # noqa: SIM905
)


def item_fields(item: Json, turn: str) -> Json | None:
    """Those of a `RecordedEvent`. None for reasoning, hook prompts and compactions."""
    match item["type"].lower():
        case "usermessage":
            return prompt_fields(text_of(item["content"], ""), turn)
        case "agentmessage" | "plan":  # What the owner says next answers a plan.
            text = item["text"] if "text" in item else text_of(item["content"], "")
            return {"kind": EventKind.REPLY, "mark": turn, "text": text}
        case "commandexecution":
            output = item.get("aggregated_output") or item.get("aggregatedOutput") or ""
            return _call(item) | {"tool": "Bash", "command": script_of(item["command"]), "text": output}
        case "filechange":
            return _call(item) | _file_change(item)
        case "mcptoolcall":
            output = text_of((item.get("result") or {}).get("content"))
            return _call(item) | {
                "tool": f"mcp__{item['server']}__{item['tool']}",
                "command": json.dumps(item.get("arguments"), ensure_ascii=False),
                "text": output or (item.get("error") or {}).get("message", ""),
            }
    return None


def is_sub_agent(source: Any) -> bool:
    """Its prompts come from another agent, and its replies go to one."""
    return isinstance(source, dict) and any(name.lower() in ("subagent", "internal") for name in source)


def script_of(command: str | list[str]) -> str:
    """What the model asked for, without the `bash -lc` that ran it."""
    with suppress(ValueError):
        match shlex.split(command) if isinstance(command, str) else command:
            case [shell, "-lc" | "-c", script] if shell.endswith("sh"):
                return script
    return command if isinstance(command, str) else shlex.join(command)


def _call(item: Json) -> Json:
    return {
        "kind": EventKind.TOOL,
        "mark": item["id"],
        "failed": item.get("status") in ("failed", "declined"),
    }


def _file_change(item: Json) -> Json:
    changes = item["changes"]
    if isinstance(changes, dict):
        changes = [{"path": path, "kind": change} for path, change in changes.items()]
    files, lines = [], []
    for change in changes:
        paths = list(filter(None, (change["path"], change["kind"].get("move_path"))))
        files += paths
        lines.append(f"{change['kind']['type']} {' -> '.join(paths)}")
    return {"kind": EventKind.FILE_CHANGE, "tool": "apply_patch", "files": files, "text": "\n".join(lines)}


def recognises(record: Json) -> bool:
    return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record


def read(records: Records, complain: Complain, path: str) -> Iterator[RecordedEvent]:
    rollout = _Rollout(revert_of(path) if is_reverted(path) else None)
    if is_reverted(path) and not rollout.revert:
        complain("it reverts a rollout that is not beside it, so the turns that it undid still stand")
    for where, record in records:
        with tolerating(where, complain):
            yield from rollout.take(record)
    complain_of_unknown(rollout.unknown, complain)


@dataclass
class _Rollout:
    revert: Rewind | None
    session: str | None = None
    of_sub_agent: bool = False
    directory: str | None = None
    turn: str | None = None
    predates_items: bool = False
    calls: dict[str, Json] = field(default_factory=dict)
    turns: RolloutTurns = field(default_factory=RolloutTurns)
    unknown: Counter[str] = field(default_factory=Counter)

    def take(self, record: Json) -> Iterator[RecordedEvent]:
        for fields in filter(None, self._fields(record)):
            if self.session is None:
                raise Unreadable("its `session_meta` line, which names the session, is missing or damaged")
            # What a fork copied from its parent still names the parent's thread.
            thread = None if self.of_sub_agent else record["payload"].get("thread_id")
            recorded = RecordedEvent(
                agent="codex",
                session=thread or self.session,
                time=record["timestamp"],
                directory=self.directory,
                **fields,
            )
            if not (self.of_sub_agent and (recorded.is_message or recorded.rewind)):
                yield recorded

    def _fields(self, record: Json) -> Sequence[Json | None]:
        if rollback := self.turns.rollback_in(record):
            return [rewind_fields(rollback)]
        match record["type"], record.get("payload"):
            case "session_meta", _ if self.session is None:
                self._begin(record["payload"])
                return [rewind_fields(self.revert)] if self.revert else []
            case "turn_context", {"cwd": directory}:
                self.directory, self.turn = directory, record["payload"].get("turn_id", self.turn)
            case "event_msg", _:
                return [self._event(record["payload"], self.turn or record["timestamp"])]
            case "response_item", {"call_id": _}:
                return self._call(record["payload"])
            case kind, _ if kind not in _KNOWN_TYPES:
                self.unknown[kind] += 1
        return []

    def _begin(self, meta: Json) -> None:
        self.of_sub_agent, self.directory = is_sub_agent(meta.get("source")), meta["cwd"]
        self.session = (self.of_sub_agent and meta.get("session_id")) or meta["id"]

    def _event(self, event: Json, turn: str) -> Json | None:
        match event["type"]:
            case "task_started":
                self.turn = event.get("turn_id")
            case "item_completed":
                self.predates_items &= event["item"]["type"] != "UserMessage"
                if event["item"]["type"].lower() not in KNOWN_ITEMS:
                    self.unknown[event["item"]["type"]] += 1
                return item_fields(event["item"], event["turn_id"])
            case "user_message":
                self.predates_items = True
                return prompt_fields(event["message"], turn)
            case "agent_message":
                return {"kind": EventKind.REPLY, "mark": turn, "text": event["message"]}
        return None

    def _call(self, item: Json) -> list[Json]:
        """Newer rollouts have an item for each call, but none for a question to the owner."""
        if "output" not in item:
            if self.predates_items or item.get("name") in QUESTION_TOOLS:
                self.calls[item["call_id"]] = item
            return []
        call = self.calls.pop(item["call_id"], {})
        own_tool = None if str(call.get("namespace")).startswith("mcp") else call.get("name")
        answers = answers_to(own_tool, item["call_id"], call.get("arguments"), item["output"])
        if answers or not self.predates_items:
            return [said._asdict() for said in answers]
        tool, command = call.get("name"), call.get("arguments") or call.get("input")
        with suppress(TypeError, ValueError):
            match json.loads(command or ""):
                case {"cmd": script} | {"command": script}:
                    tool, command = "Bash", script_of(script)
        fields = {"kind": EventKind.TOOL, "mark": item["call_id"], "tool": tool, "command": command}
        return [fields | {"text": text_of(item["output"])}]
