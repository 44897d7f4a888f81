"""Reads which hooks Codex has been told to trust. It skips the others without a word."""

import hashlib
import json
import re
from typing import Any

from memvault.client.setup import json_text, toml_text
from memvault.client.setup.agents import Agent, AgentFiles, hook_groups, is_our_hook
from memvault.client.setup.plan import read_text

HOW_TO_TRUST = "Codex skips hooks until you trust them: start `codex`, type /hooks, and approve memvault's."
_DEFAULTS = {"async": False, "timeout": 600}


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
