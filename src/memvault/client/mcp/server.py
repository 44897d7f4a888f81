"""The tools as an MCP server, for any transport.

One request of streamable HTTP, for a caller that the API has already authenticated.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from memvault.client.library import Vault
from memvault.client.mcp.catalogue import TOOLS
from memvault.client.mcp.greeting import instructions, introduction, tools_for
from memvault.client.mcp.tool import Visit
from memvault.domain.fields import well_formed
from memvault.errors import MemvaultError, whereabouts
from memvault.features.access.api import CallerReply

Context = ServerRequestContext[Any]

logger = logging.getLogger(__name__)


class _UnknownTool(Exception):
    pass


class Access(Protocol):
    """How a transport reaches the vault, and as whom."""

    async def caller(self) -> CallerReply | None:
        """None where the vault cannot say."""

    async def visit(self, context: Context) -> Visit: ...


def create_server(access: Access) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        caller = await access.caller()
        tools = tools_for(caller.model_dump(mode="json") if caller else None)
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in tools])

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            visit = await access.visit(context)
            return _result(await to_thread.run_sync(_run, visit, call.name, call.arguments or {}))
        except _UnknownTool as error:  # The protocol's own error, since no tool ran.
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        except MemvaultError as error:
            return _result(str(error), is_error=True)
        except Exception as error:  # Caught here, or the SDK would log its text, which can quote content.
            logger.error("A tool failed with %s", whereabouts(error))
            return _result(f"Unexpected {whereabouts(error)}.", is_error=True)

    return Server(
        **introduction(),
        instructions=instructions(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def session_of(context: Context) -> str | None:
    thread = meta_of(context).get("threadId")
    return thread if isinstance(thread, str) and thread else None


def meta_of(context: Context) -> Mapping[str, object]:
    return context.meta or {}


def _run(visit: Visit, name: str, arguments: Mapping[str, Any]) -> str:
    tools = {tool.name: tool for tool in TOOLS if tool.is_offered_to(visit.caller.contract)}
    if name not in tools:
        raise _UnknownTool(f"There is no such tool. The tools are {', '.join(tools)}.")
    return tools[name].run(visit, arguments)


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=well_formed(text))], is_error=is_error)


@dataclass(frozen=True)
class HttpAccess:
    vault: Vault

    async def caller(self) -> CallerReply:
        return await to_thread.run_sync(self.vault.whoami)

    async def visit(self, context: Context) -> Visit:
        return Visit(self.vault, await self.caller(), session_of(context))


async def serve_request(vault: Vault, scope: Scope, receive: Receive, send: Send) -> None:
    # Each request has a server of its own, so nothing of one caller's can reach another.
    server = create_server(HttpAccess(vault))
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
