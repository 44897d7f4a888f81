"""Codex's completed items. Rollouts and the App Server hold the same ones, spelt differently."""

import json
import shlex
from contextlib import suppress
from typing import Any

from memvault.client.histories.happenings import Json, prompt_fields, text_of
from memvault.domain.session import EventKind

KNOWN_ITEMS = frozenset(
    """
    usermessage agentmessage commandexecution filechange mcptoolcall hookprompt functioncalloutput plan
    reasoning dynamictoolcall collabagenttoolcall subagentactivity websearch imageview sleep imagegeneration
    enteredreviewmode exitedreviewmode contextcompaction extension
    """.split()  # noqa: SIM905
)


def item_fields(item: Json, turn: str) -> Json | None:
    """Those of a `Happening`. None for reasoning, hook prompts and compactions."""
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
