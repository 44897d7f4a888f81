"""`agents.json`: how hooks and MCP reach the vault when no shell has set their environment."""

import json
import os
from typing import Any, NamedTuple

from memvault.disk import read_if_present, replace_file

SPOOL_BYTES_DEFAULT = 256 * 2**20


class AgentsConnection(NamedTuple):
    """The agents' server, their token for it, and this client's id."""

    url: str
    token: str
    client: str


def home() -> str:
    return os.path.expanduser(os.environ.get("MEMVAULT_HOME") or "~/.memvault")


def load_connection(home: str) -> AgentsConnection | None:
    """None before set-up, and when the file is damaged."""
    saved = _load(home)
    fields = [saved.get(name, 0) for name in AgentsConnection._fields]
    return AgentsConnection(*fields) if all(isinstance(field, str) for field in fields) else None


def save_connection(home: str, connection: AgentsConnection) -> None:
    """Other settings in the file are kept."""
    replace_file(_path(home), json.dumps(_load(home) | connection._asdict(), indent=2).encode() + b"\n")


def is_tunnelled(home: str) -> bool:
    return os.path.exists(os.path.join(home, "server.json"))


def spool_bytes_max(home: str) -> int:
    bound = _load(home).get("spool_bytes_max")
    return bound if type(bound) is int and bound > 0 else SPOOL_BYTES_DEFAULT


def _path(home: str) -> str:
    return os.path.join(home, "agents.json")


def _load(home: str) -> dict[str, Any]:
    try:
        saved = json.loads(read_if_present(_path(home)) or b"{}")
    except (OSError, ValueError, RecursionError):
        return {}
    return saved if isinstance(saved, dict) else {}
