"""The FastAPI application, and its errors as JSON."""

from collections.abc import Callable
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import Lifespan

from memvault.core.vault.vault import OpenVault
from memvault.domain.fields import describe_problems
from memvault.errors import InvalidInput, MemvaultError, NotFound
from memvault.transport.monitoring import RequestMetrics, new_registry
from memvault.transport.serving import error_response, new_application
from memvault_api.guard import RequestGuard
from memvault_api.metrics import VaultCollector, health_routes
from memvault_api.routes import MCP_PATH, McpEndpoint, operation_routes


def create_service(vault: OpenVault, is_ready: Callable[[], bool], lifespan: Lifespan[FastAPI]) -> FastAPI:
    service = new_application(
        title="memvault",
        version=version("memvault"),
        summary="Long-term memory for AI agents that can prove every answer.",
        lifespan=lifespan,
        docs_url=None,  # These pages would load scripts from outside.
        redoc_url=None,
    )
    registry = new_registry()
    registry.register(VaultCollector(vault))
    service.router.routes += operation_routes(vault).routes  # `include_router` would build each one again.
    service.include_router(health_routes(is_ready, registry))
    service.router.routes.append(Route(MCP_PATH, McpEndpoint(vault), include_in_schema=False))
    _add_error_handlers(service)
    service.add_middleware(RequestGuard, settings=vault.settings)
    service.add_middleware(RequestMetrics, registry=registry)
    return service


def _add_error_handlers(service: FastAPI) -> None:
    @service.exception_handler(MemvaultError)
    async def known(_: Request, error: MemvaultError) -> Response:
        return error_response(error)

    @service.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problems = [
            {**problem, "loc": () if problem["type"] == "json_invalid" else problem["loc"][1:]}
            for problem in error.errors()
        ]
        return error_response(InvalidInput(describe_problems(problems)))

    @service.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, RecursionError):  # FastAPI wraps what parsing the body raises.
            return error_response(InvalidInput("request: it is nested too deeply."))
        kind = NotFound if error.status_code == HTTPStatus.NOT_FOUND else InvalidInput
        response = error_response(
            kind(f"{error.detail}. The routes are in /openapi.json."), error.status_code
        )
        response.headers.update(error.headers or {})
        return response
