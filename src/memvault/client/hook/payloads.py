"""From an agent's payload to a captured event, already cleaned."""

import re
import time
from typing import Any

from memvault.client.hook.cleaning import as_name, clean
from memvault.client.hook.shedding import Event
from memvault.client.hook.speakers import Said, answers_to, message_events, prompt_events
from memvault.client.hook.tools import read_tool_call
from memvault.domain.events import event_id

SHORT_CHARS_MAX = 4_000

_MESSAGES = {"UserPromptSubmit": ("prompt", "prompt"), "Stop": ("reply", "last_assistant_message")}
_MILESTONES = {
    "SessionStart": ("start", "source"),
    "SessionEnd": ("end", "reason"),
    "PostCompact": ("compaction", "compact_summary"),
}


def captured(payload: dict[str, Any], place: Event) -> list[Event]:
    """`place` holds the fields that all events of this session share."""
    name = payload["hook_event_name"]
    if name in _MESSAGES:
        events = _message(payload, place, *_MESSAGES[name])
    elif name in _MILESTONES:
        events = [_milestone(payload, place, *_MILESTONES[name])]
    elif name in ("PostToolUse", "PostToolUseFailure"):
        events = _answers(payload, place) or [_tool(payload, place)]
    else:
        events = []
    return [place | event for event in events]


def brief_served(brief: str, place: Event) -> Event:
    """Tells the server which memories were injected without it, so that their echo is not evidence."""
    ids = " ".join(re.findall(r"\bmem_[0-9a-f]{16}\b", brief))
    identity = event_id(place["session"], "brief", place["time"])
    return place | {"id": identity, "kind": "tool", "tool": "memvault_brief", "text": ids}


def local_time() -> str:
    """With its offset, because "yesterday" means the speaker's yesterday."""
    now = time.time()
    local = time.localtime(now)
    offset = time.strftime("%z", local)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', local)}.{int(now % 1 * 1e6):06}{offset[:3]}:{offset[3:]}"


def _message(payload: dict[str, Any], place: Event, kind: str, key: str) -> list[Event]:
    said = payload.get(key)
    # A subagent's prompt was written by its parent, not by the owner.
    if not isinstance(said, str) or payload.get("agent_id"):
        return []
    turn = str(payload.get("turn_id" if place["agent"] == "codex" else "prompt_id") or "")
    if kind == "prompt":
        return prompt_events(place["agent"], place["session"], turn, said)
    return message_events(place["session"], Said(kind, turn, said))


def _answers(payload: dict[str, Any], place: Event) -> list[Event]:
    call = str(payload.get("tool_use_id") or place["time"])
    said = answers_to(payload.get("tool_name"), call, payload.get("tool_input"), payload.get("tool_response"))
    return [event for each in said for event in message_events(place["session"], each)]


def _milestone(payload: dict[str, Any], place: Event, kind: str, key: str) -> Event:
    text, cut_chars = clean(str(payload.get(key) or ""))
    identity = event_id(place["session"], kind, place["time"])
    return {"id": identity, "kind": kind, "text": text, "cut_chars": cut_chars}


def _tool(payload: dict[str, Any], place: Event) -> Event:
    call = read_tool_call(payload, place["directory"])
    text, cut_chars = clean(call.output)
    return {
        "id": event_id(place["session"], "tool", str(payload.get("tool_use_id") or place["time"])),
        "kind": "tool",
        "text": text,
        "cut_chars": cut_chars + call.missing_bytes,
        "tool": as_name(call.name) or "unknown",
        "command": clean(call.command, SHORT_CHARS_MAX)[0],
        "failed": call.failed,
        "files": [clean(path, SHORT_CHARS_MAX)[0] for path in call.files],
    }
