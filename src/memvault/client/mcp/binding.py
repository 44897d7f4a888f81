"""Which folder an agent works in. A plugin's server is started elsewhere, so its own is the last resort."""

import os
from urllib.parse import unquote, urlsplit

import anyio
from mcp import MCPError, types

from memvault.client.mcp.server import Context, meta_of

ROOTS_SECONDS_MAX = 5
_CODEX_TURN = "x-codex-turn-metadata"


async def agent_directory(context: Context) -> str:
    return (
        _codex_workspace(context)
        or await _first_root(context)
        or os.environ.get("CLAUDE_PROJECT_DIR")
        or os.curdir
    )


def _codex_workspace(context: Context) -> str | None:
    match meta_of(context).get(_CODEX_TURN):
        case {"workspaces": dict(by_directory)}:
            return next(iter(by_directory), None)
    return None


async def _first_root(context: Context) -> str | None:
    session = context.session
    capabilities = session.client_capabilities
    if capabilities is None or capabilities.roots is None or not session.can_send_request:
        return None
    with anyio.move_on_after(ROOTS_SECONDS_MAX):
        try:
            listing = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        except MCPError:
            return None
        return next((unquote(urlsplit(str(root.uri)).path) for root in listing.roots), None)
    return None
