"""Answering `initialize` and `tools/list` before the SDK is imported. Standard library only.

Codex makes its first request without the tools of a server that has not listed them within a second,
and the SDK takes that long to import. It is given the same messages afterwards, and carries on from there.
"""

import io
import json
import os
import time
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from memvault.hook import connection, server

PROVIDER = "provider"
LISTING_FILE = Path(__file__).with_name("listing.json")
PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
"""A client that asks for another waits for the SDK."""
WHOAMI_SECONDS_MAX = 0.4

Json = dict[str, Any]


@cache
def _listing() -> Json:
    listing: Json = json.loads(LISTING_FILE.read_bytes())
    return listing


def instructions() -> str:
    return str(_listing()["instructions"])


def tools_for(caller: Json | None) -> list[Json]:
    """Those that can work for a caller, as `whoami` describes it, or else for the usual agent."""
    caller = caller or _listing()["usual_caller"]
    has = {
        *caller["contract"]["rights"],
        *caller["contract"]["uses"],
        caller.get("has_provider") and PROVIDER,
    }
    return [tool["shown"] for tool in _listing()["tools"] if all(map(has.intersection, tool["needs"]))]


def introduction() -> Json:
    from importlib.metadata import version

    return {"name": "memvault", "version": version("memvault")}


class Wire(io.TextIOBase):
    """Standard input and output, kept for the protocol: a stray print goes to standard error."""

    def __init__(self) -> None:
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._unread: deque[bytes] = deque()
        self._answered: dict[str | int, Json] = {}

    def greet(self, home: str) -> None:
        """Returns once the tools are listed, or at the first message that takes the SDK."""
        while line := self._incoming.readline():
            self._unread.append(line)
            match _parsed(line), bool(self._answered):
                case {
                    "id": str(number) | int(number),
                    "method": "initialize",
                    "params": {"protocolVersion": str(version), "capabilities": {}, "clientInfo": {}},
                }, False if version in PROTOCOL_VERSIONS:
                    self._answer(number, _initialised(version))
                case {"method": "notifications/initialized"}, True:
                    pass
                case {"id": str(number) | int(number), "method": "tools/list"}, True:
                    self._answer(number, {"tools": tools_for(_caller(home))})
                    return
                case _:
                    return

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return (self._unread.popleft() if self._unread else self._incoming.readline()).decode(
            errors="replace"
        )

    def write(self, line: str) -> int:
        """One message of the SDK's. Its answer to what was answered counts only if it lists other tools."""
        message = json.loads(line) if self._answered else {}
        if "method" in message or (given := self._answered.pop(message.get("id", ""), None)) is None:
            self._send(line)
        elif "result" in message and _names(message["result"]) != _names(given):
            self._send('{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n')
        return len(line)

    def _answer(self, number: str | int, result: Json) -> None:
        self._answered[number] = result
        self._send(
            json.dumps({"jsonrpc": "2.0", "id": number, "result": result}, separators=(",", ":")) + "\n"
        )

    def _send(self, line: str) -> None:
        self._outgoing.write(line.encode())
        self._outgoing.flush()


def early_greeting(arguments: list[str]) -> Wire | None:
    """Given those of `memvault mcp`. None for help or a wrong call, which are for the usual parser."""
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    if len(arguments) % 2 or options.keys() - {"--home", "--workspace"}:
        return None
    wire = Wire()
    wire.greet(str(Path(options.get("--home") or connection.home()).expanduser()))
    return wire


def _initialised(version: str) -> Json:
    return {
        "protocolVersion": version,
        "capabilities": {"tools": {"listChanged": True}},
        "serverInfo": introduction(),
        "instructions": instructions(),
    }


def _caller(home: str) -> Json | None:
    url, token = os.environ.get("MEMVAULT_URL"), os.environ.get("MEMVAULT_TOKEN", "")
    known = connection.AgentsConnection(url, token, "") if url else connection.load_connection(home)
    with suppress(OSError):
        caller = server.get(known, "/v1/whoami", time.monotonic() + WHOAMI_SECONDS_MAX)
        return caller if "contract" in caller else None
    return None


def _parsed(line: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


def _names(result: Json) -> list[str]:
    return [tool["name"] for tool in result.get("tools", ())]
