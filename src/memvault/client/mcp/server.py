"""The tools as an MCP server: for any transport, and for one request of streamable HTTP."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from memvault.client.mcp.catalogue import TOOLS
from memvault.client.mcp.greeting import instructions, introduction, tools_for
from memvault.client.mcp.tool import ToolCall
from memvault.domain.fields import well_formed
from memvault.errors import MemvaultError, whereabouts
from memvault.features.access.api import CallerReply

if TYPE_CHECKING:  # A session that calls no tool does not load the library.
    from memvault.client.library import Vault

Context = ServerRequestContext[Any]

logger = logging.getLogger(__name__)


class _UnknownTool(Exception):
    pass


class VaultAccess(Protocol):
    """How a transport reaches the vault, and as whom."""

    async def caller(self) -> CallerReply | None:
        """None where the vault cannot say."""

    async def begin_call(self, context: Context) -> ToolCall: ...


def create_server(access: VaultAccess) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        caller = await access.caller()
        tools = tools_for(caller.model_dump(mode="json") if caller else None)
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in tools])

    async def call_tool(context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = await access.begin_call(context)
            return _result(await to_thread.run_sync(_run, call, asked.name, asked.arguments or {}))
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


def _run(call: ToolCall, name: str, arguments: Mapping[str, Any]) -> str:
    tools = {tool.name: tool for tool in TOOLS if tool.is_offered_to(call.caller.contract)}
    if name not in tools:
        raise _UnknownTool(f"There is no such tool. The tools are {', '.join(tools)}.")
    return tools[name].run(call, arguments)


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=well_formed(text))], is_error=is_error)


@dataclass(frozen=True)
class HttpAccess:
    """The way to the vault for a caller that the API has authenticated."""

    vault: "Vault"

    async def caller(self) -> CallerReply:
        return await to_thread.run_sync(self.vault.whoami)

    async def begin_call(self, context: Context) -> ToolCall:
        return ToolCall(self.vault, await self.caller(), session_of(context))


async def serve_request(vault: "Vault", scope: Scope, receive: Receive, send: Send) -> None:
    # Each request has a server of its own, so nothing of one caller's can reach another.
    server = create_server(HttpAccess(vault))
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
