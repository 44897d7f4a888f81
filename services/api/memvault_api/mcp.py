"""MCP over streamable HTTP, with the same tokens as every other route."""

from importlib import import_module

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from memvault.client.library import Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import require_readable
from memvault.domain.contract import Caller, Contract, Right
from memvault.errors import InvalidInput
from memvault.features.access.tokens import authenticate

MCP_PATH = "/mcp"


class McpEndpoint:
    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        caller = authenticate(self._vault, token if scheme.lower() == "bearer" else None)
        caller.contract.require(Right.READ)
        bound = await run_in_threadpool(self._bound, caller, request.query_params.get("workspace"))
        # The SDK takes a second to import, which neither start-up nor other requests should wait for.
        transport = await run_in_threadpool(import_module, "memvault.client.mcp.server")
        await transport.serve_request(bound, scope, receive, send)

    def _bound(self, caller: Caller, workspace: str | None) -> Vault:
        bound = Vault(
            self._vault.settings.home,
            workspace=workspace or _only_workspace(caller.contract),
            backend=LocalBackend(self._vault, caller),
        )
        require_readable(self._vault, caller.contract, bound.workspace)
        return bound


def _only_workspace(contract: Contract) -> str:
    match contract.workspaces:
        case (name,) if not name.endswith("*"):
            return name
    raise InvalidInput(f"workspace: this token reaches several. Name one, as in {MCP_PATH}?workspace=NAME.")
