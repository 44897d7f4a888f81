"""The routes that need a token: one for each operation, two for the bytes of files, and MCP."""

from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.types import Receive, Scope, Send

from memvault.client.library import Vault
from memvault.client.local import LocalBackend
from memvault.core.sources.api import ORIGINAL_PATH, STAGE_PATH, OriginalRequest, Preview
from memvault.core.sources.browsing import original
from memvault.core.sources.preview import stage
from memvault.core.vault.dispatch import handler_of, perform
from memvault.core.vault.operations import OPERATIONS
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import require_readable
from memvault.domain.contract import Caller, Contract, Right
from memvault.domain.fields import checked_input
from memvault.domain.operation import ErrorReply, Operation
from memvault.domain.reading import Format
from memvault.errors import InvalidInput
from memvault.features.access.tokens import authenticate

_BINARY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
_bearer = HTTPBearer(auto_error=False, description="From `memvault token create`.")
MCP_PATH = "/mcp"


def operation_routes(vault: OpenVault) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": ErrorReply}, "5XX": {"model": ErrorReply}})
    owner = _caller_with(vault, Right.MANAGE)

    OriginalRequest.build_now()
    for operation in OPERATIONS:
        operation.request.build_now()
        handler_of(operation)  # Imported now, so that the first request is as quick as the rest.
        router.add_api_route(
            operation.path,
            _endpoint(vault, operation),
            methods=[operation.method],
            response_model=operation.reply,
            summary=operation.summary,
            **_named_after(operation.path),
        )

    @router.post(
        STAGE_PATH, summary="Stage a file", openapi_extra={"requestBody": _BINARY}, **_named_after(STAGE_PATH)
    )
    async def stage_file(
        caller: Annotated[Caller, owner],
        file_format: Annotated[Format, Query(alias="format")],
        request: Request,
    ) -> Preview:
        return await run_in_threadpool(stage, vault, caller, await request.body(), file_format)

    @router.post(
        ORIGINAL_PATH,
        summary="A source's exact bytes",
        response_class=Response,
        responses={200: _BINARY},
        **_named_after(ORIGINAL_PATH),
    )
    def download_original(caller: Annotated[Caller, owner], request: OriginalRequest) -> Response:
        return Response(original(vault, caller, request), media_type="application/octet-stream")

    return router


def _named_after(path: str) -> dict[str, Any]:
    """Generated clients are named after these, so they follow the path and not our modules."""
    words = path.replace("-", "_").split("/")[2:]
    return {"operation_id": "_".join(words), "tags": words[:1]}


def _caller_with(vault: OpenVault, right: Right) -> Any:
    async def caller_of(bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Caller:
        # One indexed read, which a writer never blocks: cheaper than a trip to a thread.
        caller = authenticate(vault, bearer.credentials if bearer else None)
        caller.contract.require(right)  # Before a large body is taken in.
        return caller

    return Depends(caller_of)


def _endpoint(vault: OpenVault, operation: Operation[Any, Any]) -> Callable[..., Response]:
    def endpoint(caller: Caller, request: Any = None) -> Response:
        with checked_input():  # With no body, the defaults may not make a whole request.
            request = request or operation.request()
        reply = perform(vault, caller, operation, request)
        return Response(reply.model_dump_json(), media_type="application/json")

    # FastAPI reads each argument's type, and where to find it, from these annotations.
    endpoint.__annotations__["caller"] = Annotated[Caller, _caller_with(vault, operation.right)]
    endpoint.__annotations__["request"] = Annotated[
        operation.request, Query() if operation.method == "GET" else Body()
    ]
    if any(field.is_required() for field in operation.request.model_fields.values()):
        endpoint.__defaults__ = None
    return endpoint


class McpEndpoint:
    """MCP over streamable HTTP, with the same tokens as every other route."""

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
