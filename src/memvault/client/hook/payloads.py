"""From an agent's payload to a captured event, already cleaned."""

import re
import time
from typing import Any

from memvault.client.hook.cleaning import as_name, clean
from memvault.client.hook.shedding import Event
from memvault.client.hook.tools import read_tool_call
from memvault.domain.events import event_id

SHORT_CHARS_MAX = 4_000

_MESSAGES = {"UserPromptSubmit": ("prompt", "prompt"), "Stop": ("reply", "last_assistant_message")}
_MILESTONES = {
    "SessionStart": ("start", "source"),
    "SessionEnd": ("end", "reason"),
    "PostCompact": ("compaction", "compact_summary"),
}
_NOT_TYPED = ("<task-notification>", "<environment_context>", "# AGENTS.md instructions for ")


def captured(payload: dict[str, Any], place: Event) -> Event | None:
    """`place` holds the fields that all events of this session share. None if there is nothing to keep."""
    name = payload["hook_event_name"]
    if name in _MESSAGES:
        fields = _message(payload, place, *_MESSAGES[name])
    elif name in _MILESTONES:
        fields = _milestone(payload, place, *_MILESTONES[name])
    elif name in ("PostToolUse", "PostToolUseFailure"):
        fields = _tool(payload, place)
    else:
        fields = None
    return place | fields if fields else None


def brief_served(brief: str, place: Event) -> Event:
    """Tells the server which memories were injected without it, so that their echo is not evidence."""
    ids = " ".join(re.findall(r"(?m)\[(\w+)\]$", brief))
    identity = event_id(place["session"], "brief", place["time"])
    return place | {"id": identity, "kind": "tool", "tool": "memvault_brief", "text": ids}


def local_time() -> str:
    """With its offset, because "yesterday" means the speaker's yesterday."""
    now = time.time()
    local = time.localtime(now)
    offset = time.strftime("%z", local)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', local)}.{int(now % 1 * 1e6):06}{offset[:3]}:{offset[3:]}"


def _message(payload: dict[str, Any], place: Event, kind: str, key: str) -> Event | None:
    said = payload.get(key)
    # A subagent's prompt was written by its parent, not by the owner.
    if not isinstance(said, str) or payload.get("agent_id") or said.lstrip().startswith(_NOT_TYPED):
        return None
    text, cut_chars = clean(said)
    text = text.strip()
    turn = str(payload.get("turn_id" if place["agent"] == "codex" else "prompt_id") or "")
    identity = event_id(place["session"], kind, turn, text)
    return {"id": identity, "kind": kind, "text": text, "cut_chars": cut_chars} if text else None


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
