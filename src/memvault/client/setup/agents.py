"""The agents' own settings: where they are, memvault's entries in them, and the record of what set-up did.

Codex skips a hook that it has not been told to trust, without a word, so its approvals are read too.
"""

import hashlib
import json
import os
import re
import shlex
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePath
from typing import Any

from pydantic import Field, ValidationError

from memvault.client.setup import json_text, toml_text
from memvault.client.setup.plan import Step, file_steps, program, read_text
from memvault.disk import replace_file
from memvault.domain.fields import local_path
from memvault.domain.value import Value
from memvault.errors import Damaged, Unreadable

HOOK_PROGRAM = "memvault-hook"
SERVER_NAME = "memvault"
HOOK_SECONDS = 10
SESSION_END_SECONDS = 3  # The most that Codex allows.

_CODEX_SERVER = ("mcp_servers", SERVER_NAME)
_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "Stop",
    "SessionEnd",
)

HOW_TO_TRUST = "Codex skips hooks until you trust them: start `codex`, type /hooks, and approve memvault's."
_DEFAULTS = {"async": False, "timeout": 600}

RECORD_NAME = "setup.json"


class Agent(StrEnum):
    """A coding agent that memvault can be set up in."""

    CODEX = "codex"
    CLAUDE = "claude"

    @property
    def label(self) -> str:
        return "Codex" if self is Agent.CODEX else "Claude Code"

    @property
    def events(self) -> tuple[str, ...]:
        return _EVENTS if self is Agent.CODEX else (*_EVENTS, "PostToolUseFailure")


@dataclass(frozen=True)
class AgentFiles:
    """The files in which an agent keeps its hooks and its MCP servers."""

    hooks: Path
    servers: Path


def files_of(agent: Agent) -> AgentFiles:
    if agent is Agent.CODEX:
        folder = _folder_in("CODEX_HOME") or Path.home() / ".codex"
        return AgentFiles(folder / "hooks.json", folder / "config.toml")
    chosen = _folder_in("CLAUDE_CONFIG_DIR")
    return AgentFiles(
        (chosen or Path.home() / ".claude") / "settings.json", (chosen or Path.home()) / ".claude.json"
    )


def installing(agent: Agent, files: AgentFiles, home: Path) -> list[Step]:
    command = shlex.join([str(program(HOOK_PROGRAM)), agent, "--home", str(home)])
    handlers = hook_handlers(agent, command)
    server: dict[str, Any] = {"command": str(program("memvault")), "args": ["mcp", "--home", str(home)]}
    return [
        *file_steps(f"Add the hooks: {command}", files.hooks, lambda text: _with_hooks(text, handlers)),
        *file_steps(
            f"Add the MCP server: {shlex.join([server['command'], *server['args']])}",
            files.servers,
            lambda text: _with_server(agent, text, server),
        ),
    ]


def removing(agent: Agent, files: AgentFiles) -> list[Step]:
    return [
        *file_steps("Remove the hooks", files.hooks, lambda text: _with_hooks(text, {})),
        *file_steps("Remove the MCP server", files.servers, lambda text: _without_server(agent, text)),
    ]


def hook_handlers(agent: Agent, command: str) -> dict[str, dict[str, Any]]:
    return {
        event: {
            "type": "command",
            "command": command,
            "timeout": SESSION_END_SECONDS if event == "SessionEnd" else HOOK_SECONDS,
        }
        for event in agent.events
    }


def hook_groups(document: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    events = document.get("hooks", {})
    if isinstance(events, dict) and all(
        isinstance(groups, list)
        and all(isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups)
        for groups in events.values()
    ):
        return events
    raise Unreadable("`hooks` is not a list of hook groups for each event")


def is_our_hook(handler: Any) -> bool:
    try:
        return PurePath(shlex.split(handler["command"])[0]).name == HOOK_PROGRAM
    except (AttributeError, LookupError, TypeError, ValueError):
        return False


def _with_hooks(text: str, handlers: dict[str, dict[str, Any]]) -> str:
    document = json_text.parse(text)
    before = hook_groups(document)
    after = {}
    for event in {**before, **handlers}:
        groups = _with_handler(before.get(event, []), handlers.get(event))
        if groups or before.get(event) == []:
            after[event] = groups
    return text if after == before else json_text.rewrite(text, _with_member(document, "hooks", after))


def _with_handler(groups: list[dict[str, Any]], wanted: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Ours stays in its place, or goes last: Codex remembers trust by a hook's position."""
    unplaced = [wanted] if wanted else []
    edited = []
    for group in groups:
        handlers = []
        for handler in group.get("hooks", []):
            if not is_our_hook(handler):
                handlers.append(handler)
            elif unplaced:
                handlers.append(handler | {"command": unplaced.pop()["command"]})
        if handlers:
            edited.append(group | {"hooks": handlers})
        elif not group.get("hooks"):
            edited.append(group)
    return [*edited, {"hooks": unplaced}] if unplaced else edited


def _with_server(agent: Agent, text: str, server: dict[str, Any]) -> str:
    present = _server_in(agent, text)
    if present is not None and not _is_our_server(present):
        raise Unreadable(f"it has another MCP server called {SERVER_NAME}. Rename or remove that one")
    if agent is Agent.CODEX:
        return toml_text.set_values(text, _CODEX_SERVER, server)
    document = json_text.parse(text)
    document.setdefault("mcpServers", {})[SERVER_NAME] = (present or {"type": "stdio"}) | server
    return json_text.rewrite(text, document)


def _without_server(agent: Agent, text: str) -> str:
    if not _is_our_server(_server_in(agent, text)):
        return text
    if agent is Agent.CODEX:
        return toml_text.remove_table(text, _CODEX_SERVER)
    document = json_text.parse(text)
    del document["mcpServers"][SERVER_NAME]
    return json_text.rewrite(text, _with_member(document, "mcpServers", document["mcpServers"]))


def _server_in(agent: Agent, text: str) -> Any:
    if agent is Agent.CODEX:
        return toml_text.table(text, _CODEX_SERVER)
    servers = json_text.parse(text).get("mcpServers", {})
    if not isinstance(servers, dict):
        raise Unreadable("`mcpServers` is not an object")
    return servers.get(SERVER_NAME)


def _is_our_server(server: Any) -> bool:
    return isinstance(server, dict) and PurePath(str(server.get("command"))).name == "memvault"


def _with_member(document: dict[str, Any], key: str, value: dict[str, Any]) -> dict[str, Any]:
    """An empty one is left out."""
    return {name: member for name, member in (document | {key: value}).items() if member or name != key}


def _folder_in(variable: str) -> Path | None:
    return local_path(chosen) if (chosen := os.environ.get(variable)) else None


def untrusted_events(files: AgentFiles) -> list[str]:
    states = _states(files)
    return [
        event
        for event, groups in hook_groups(json_text.parse(read_text(files.hooks))).items()
        for group_index, group in enumerate(groups)
        for index, handler in enumerate(group.get("hooks", []))
        if is_our_hook(handler)
        and _fingerprint(event, group, handler)
        not in (
            states.get(f"{path}:{_snake_case(event)}:{group_index}:{index}")
            for path in (files.hooks, files.hooks.parent.resolve() / files.hooks.name)
        )
    ]


def untrusted_plugin_events(files: AgentFiles) -> list[str]:
    """Those never approved. That an update of the plugin took an approval back cannot be seen from here."""
    approved = [key for key in _states(files) if key.startswith("memvault@")]
    return [
        event for event in Agent.CODEX.events if not any(f":{_snake_case(event)}:" in key for key in approved)
    ]


def _states(files: AgentFiles) -> dict[str, str]:
    """The approved fingerprint of each hook that is not switched off."""
    states = toml_text.table(read_text(files.servers), ("hooks", "state"))
    return {
        key: state["trusted_hash"]
        for key, state in (states.items() if isinstance(states, dict) else ())
        if isinstance(state, dict) and "trusted_hash" in state and state.get("enabled", True)
    }


def _fingerprint(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    identity = group | {"event_name": _snake_case(event), "hooks": [_DEFAULTS | handler]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def _snake_case(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


class Installed(Value):
    """How memvault was set up in one agent."""

    files: AgentFiles
    by_plugin: bool = False


class SetupRecord(Value):
    """What set-up did, so that rollback undoes that and no more."""

    agents: dict[Agent, Installed] = Field(default_factory=dict)
    token_id: str | None = None
    shared_default: bool = False
    installed_service: bool = False
    chose_provider: bool = False


def load_record(home: Path) -> SetupRecord:
    path = home / RECORD_NAME
    try:
        return SetupRecord.model_validate_json(read_text(path) or "{}")
    except ValidationError:
        raise Damaged(f"{path} is damaged. Delete it, and run `memvault setup` again.") from None


def note(home: Path, **changes: Any) -> None:
    record = load_record(home).model_copy(update=changes)
    if record == SetupRecord():
        (home / RECORD_NAME).unlink(missing_ok=True)
    else:
        replace_file(home / RECORD_NAME, record.model_dump_json(indent=2).encode())
