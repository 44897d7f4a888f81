"""The server that an agent starts for itself, on standard input and output."""

import logging
import os
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import TextIO, cast
from urllib.parse import unquote, urlsplit

import anyio
from anyio import to_thread
from mcp import MCPError, types
from mcp.server.stdio import stdio_server

from memvault.client.mcp.backends import AgentBackends
from memvault.client.mcp.greeting import Wire
from memvault.client.mcp.server import Context, create_server, meta_of, session_of
from memvault.client.mcp.tool import ToolCall
from memvault.core.vault.settings import Settings
from memvault.domain.agents import OUTSIDE_WORKSPACE
from memvault.domain.contract import AGENT_CONTRACT, Right
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.errors import Forbidden, MemvaultError
from memvault.features.access.api import CallerReply
from memvault.hook.project import find_project, workspace_for
from memvault.models.providers.settings import ProviderKind

ROOTS_SECONDS_MAX = 5
_CODEX_TURN = "x-codex-turn-metadata"

LISTING_SECONDS_MAX = 5

logger = logging.getLogger(__name__)


async def agent_directory(context: Context) -> str:
    """Where the agent works. A plugin's server is started elsewhere, so its own folder is the last resort."""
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


class StdioAccess:
    """The way to the vault for an agent on this machine, in the project where it works."""

    def __init__(self, settings: Settings, backends: AgentBackends, workspace: str | None) -> None:
        self._home = settings.home
        self._has_provider = settings.provider.kind is not ProviderKind.NONE
        self._backends = backends
        self._workspace = workspace
        self._surveyed: set[str] = set()

    async def caller(self) -> CallerReply | None:
        """With the vault out of reach the usual tools are still listed: an agent asks only once."""
        if self._backends.is_set_up:
            self._discover(os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir)
            with anyio.move_on_after(LISTING_SECONDS_MAX), suppress(MemvaultError):
                _, caller = await to_thread.run_sync(
                    self._backends.connect, OUTSIDE_WORKSPACE, abandon_on_cancel=True
                )
                return caller
        elif self._has_provider:
            return CallerReply(name="agent", contract=AGENT_CONTRACT, shared_workspaces=(), has_provider=True)
        return None

    async def begin_call(self, context: Context) -> ToolCall:
        directory = await agent_directory(context)
        workspace = self._workspace or workspace_for(directory)
        if workspace is None:
            raise Forbidden("The owner has excluded this project from memvault. See `memvault project`.")
        if self._backends.is_set_up:
            self._discover(directory)
        return await to_thread.run_sync(self._call_in, workspace, session_of(context))

    def _discover(self, directory: str) -> None:
        """A new project gets its discovery note in the background, so that no call waits for it."""
        project = find_project(directory)
        if project is None or project.excluded or self._workspace or project.workspace in self._surveyed:
            return
        self._surveyed.add(project.workspace)

        def survey() -> None:
            from memvault.features.journal.client import discover_once

            with suppress(MemvaultError):
                discover_once(self._call_in(project.workspace, None).vault, Path(project.root))

        threading.Thread(target=survey, name="discovery", daemon=True).start()

    def _call_in(self, workspace: str, session: str | None) -> ToolCall:
        # Imported at the first call: a session that makes none need not pay for them.
        from memvault.client.contact import drain_spool
        from memvault.client.library import Vault

        is_outside = self._workspace is None and workspace == OUTSIDE_WORKSPACE
        if is_outside and not self._backends.is_set_up:
            workspace = DEFAULT_WORKSPACE  # Where the commands put what is imported.
        backend, caller = self._backends.connect(workspace)
        if is_outside and not caller.contract.names(workspace):
            workspace = DEFAULT_WORKSPACE  # A token that was not made for hooks.

        def catch_up() -> None:
            try:
                if Right.CAPTURE in caller.contract.rights:
                    drain_spool(self._home, backend)
            except (MemvaultError, OSError) as error:  # The events stay spooled, and the call can go on.
                logger.warning("The spool was not delivered: %s", error)

        return ToolCall(Vault(self._home, workspace=workspace, backend=backend), caller, session, catch_up)


def serve_stdio(settings: Settings, workspace: str | None, wire: Wire | None = None) -> None:
    """`wire` is given where the greeting has been made."""

    async def serve(access: StdioAccess) -> None:
        server = create_server(access)
        stream = anyio.wrap_file(cast(TextIO, wire or Wire()))
        async with stdio_server(stream, stream) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with closing(AgentBackends(settings)) as backends:
        anyio.run(serve, StdioAccess(settings, backends, workspace))
