"""One route for each operation, and two more for the bytes of files."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from memvault.app.dispatch import handler_of, perform
from memvault.app.importing import stage
from memvault.app.sources import original
from memvault.app.tokens import authenticate
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller, Right
from memvault.domain.reading import Format
from memvault.protocol.base import ErrorReply, Operation
from memvault.protocol.catalogue import OPERATIONS
from memvault.protocol.importing import STAGE_PATH, Preview
from memvault.protocol.sources import ORIGINAL_PATH, OriginalRequest

_BINARY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
_bearer = HTTPBearer(auto_error=False, description="From `memvault token create`.")


def operation_routes(vault: OpenVault) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": ErrorReply}, "5XX": {"model": ErrorReply}})

    async def caller_of(bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Caller:
        # One indexed read, which a writer never blocks: cheaper than a trip to a thread.
        return authenticate(vault, bearer.credentials if bearer else None)

    for operation in OPERATIONS:
        handler_of(operation)  # Imported now, so that the first request is as quick as the rest.
        router.add_api_route(
            operation.path,
            _endpoint(vault, operation, caller_of),
            methods=[operation.method],
            response_model=operation.reply,
            summary=operation.summary,
            operation_id=operation.path.removeprefix("/v1/").replace("/", "_")
            + f"_{operation.method.lower()}",
            tags=[operation.group],
        )

    @router.post(
        STAGE_PATH, tags=["importing"], summary="Stage a file", openapi_extra={"requestBody": _BINARY}
    )
    async def stage_file(
        caller: Annotated[Caller, Depends(caller_of)],
        file_format: Annotated[Format, Query(alias="format")],
        request: Request,
    ) -> Preview:
        caller.contract.require(Right.MANAGE)  # Before a large body is taken in.
        return await run_in_threadpool(stage, vault, caller, await request.body(), file_format)

    @router.post(
        ORIGINAL_PATH,
        tags=["sources"],
        summary="A source's exact bytes",
        response_class=Response,
        responses={200: _BINARY},
    )
    def download_original(
        caller: Annotated[Caller, Depends(caller_of)], request: OriginalRequest
    ) -> Response:
        return Response(original(vault, caller, request), media_type="application/octet-stream")

    return router


def _endpoint(
    vault: OpenVault, operation: Operation[Any, Any], caller_of: Callable[..., Any]
) -> Callable[..., Response]:
    def endpoint(caller: Annotated[Caller, Depends(caller_of)], request: Any = None) -> Response:
        reply = perform(vault, caller, operation, request or operation.request())
        return Response(reply.model_dump_json(), media_type="application/json")

    # FastAPI reads the request's type, and where to find it, from the annotation.
    place = Query() if operation.method == "GET" else Body()
    endpoint.__annotations__["request"] = Annotated[operation.request, place]
    if any(field.is_required() for field in operation.request.model_fields.values()):
        endpoint.__defaults__ = None
    return endpoint
