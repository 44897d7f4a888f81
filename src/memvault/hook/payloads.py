"""From an agent's payload, in either agent's shapes, to captured events that are already cleaned."""

import json
import os
import re
import time
from contextlib import suppress
from typing import Any, NamedTuple

from memvault.domain.agents import event_id
from memvault.hook.cleaning import Event, as_name, clean
from memvault.hook.speakers import Utterance, answers_to, message_events, prompt_events

_FILES_MAX = 200
_SAVED_BYTES_MAX = 64 * 2**20
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"

SHORT_CHARS_MAX = 4_000

_MESSAGES = {"UserPromptSubmit": ("prompt", "prompt"), "Stop": ("reply", "last_assistant_message")}
_MILESTONES = {
    "SessionStart": ("start", "source"),
    "SessionEnd": ("end", "reason"),
    "PostCompact": ("compaction", "compact_summary"),
}


class ReportedCall(NamedTuple):
    """A tool's call and its result, as a payload tells them."""

    name: str
    command: str
    output: str
    failed: bool
    files: list[str]
    missing_bytes: int
    """Of the output's end."""


def read_tool_call(payload: dict[str, Any], directory: str) -> ReportedCall:
    name, given = str(payload.get("tool_name") or "unknown"), payload.get("tool_input")
    response = payload.get("tool_response", payload.get("error"))
    failed = payload["hook_event_name"] == "PostToolUseFailure" or _reports_failure(name, response)
    command = _command(name, given)
    paths = [] if failed else _changed_paths(name, command)
    files = dict.fromkeys(os.path.normpath(os.path.join(directory, path)) for path in paths)
    missing_bytes = 0
    if name == "Bash" and isinstance(response, dict) and _is_saved(response):
        response, missing_bytes = _with_saved_output(response)
    return ReportedCall(name, command, _output(response), failed, list(files)[:_FILES_MAX], missing_bytes)


def can_replace_output(agent: str, payload: dict[str, Any]) -> bool:
    if payload["hook_event_name"] != "PostToolUse" or "memvault" in str(payload.get("tool_name")):
        return False
    response = payload.get("tool_response")
    if agent == "codex":  # In code mode a script takes the output, and Codex ignores a replacement.
        return isinstance(response, str) and not str(payload.get("tool_use_id")).startswith("exec-")
    # Claude Code wants the tool's own shape back, and the shell's is the one with a place for a receipt.
    if not (isinstance(response, dict) and "stdout" in response):
        return False
    return not (response.get("isImage") or _is_saved(response))


def replacing_output(agent: str, payload: dict[str, Any], receipt: str) -> dict[str, Any]:
    if agent == "codex":
        return {"continue": False, "stopReason": receipt}
    replaced = payload["tool_response"] | {"stdout": receipt, "stderr": ""}
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": replaced}}


def _is_saved(response: dict[str, Any]) -> bool:
    """Claude Code puts a long output in a file. The hook gets its start, and the model only a preview."""
    return isinstance(response.get("persistedOutputPath"), str)


def _with_saved_output(response: dict[str, Any]) -> tuple[dict[str, Any], int]:
    path, size = response["persistedOutputPath"], response.get("persistedOutputSize")
    content = _as_text(response.get("stdout")).encode(errors="replace")
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                content = max(content, file.read(_SAVED_BYTES_MAX), key=len)
    missing_bytes = max(size - len(content), 0) if isinstance(size, int) else 0
    mark = f"\n[memvault could not read {missing_bytes:,} more bytes]" if missing_bytes else ""
    return response | {"stdout": content.decode(errors="replace") + mark}, missing_bytes


def _command(name: str, given: object) -> str:
    if isinstance(given, dict):
        for key in ("file_path", "notebook_path") if name in (*_EDITORS, "Read") else ("command",):
            if isinstance(value := given.get(key), str):
                return value
    return _as_text(given)


def _changed_paths(name: str, command: str) -> list[str]:
    if name == "apply_patch":
        return [path.strip() for path in re.findall(_PATCHED_FILE, command)]
    return [command] if name in _EDITORS and command else []


def _reports_failure(name: str, response: object) -> bool:
    if isinstance(response, dict):
        return any(response.get(flag) is True for flag in ("isError", "is_error", "interrupted"))
    is_patch = name == "apply_patch" and isinstance(response, str)
    return is_patch and not str(response).startswith(("Exit code: 0", "Success"))


def _output(response: object) -> str:
    """Text is taken out of its wrapping, because JSON's escapes would hide its lines from the masking."""
    if isinstance(response, list):
        return "\n".join(map(_output, response))
    if not isinstance(response, dict):
        return _as_text(response)
    if response.get("type") in ("image", "audio") or response.get("isImage"):
        return "[media, not captured]"
    if "stdout" in response:
        return "\n".join(
            _as_text(response[stream]) for stream in ("stdout", "stderr") if response.get(stream)
        )
    if "structuredPatch" in response:  # An edit's response repeats the whole file.
        return f"Changed {response.get('filePath')}"
    for key in ("text", "content", "file"):
        if response.get(key):
            return _output(response[key])
    return _as_text(response)


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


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
    return message_events(place["session"], Utterance(kind, turn, said))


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
