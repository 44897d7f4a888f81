"""One request of streamable HTTP, for a caller that the API has already authenticated."""

from dataclasses import dataclass

from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from memvault.client.library import Vault
from memvault.client.mcp.server import Context, create_server, session_of
from memvault.client.mcp.tool import Visit
from memvault.protocol.workspaces import CallerReply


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
