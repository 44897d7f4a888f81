"""The FastAPI application."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import Lifespan

from memvault.core.vault.vault import OpenVault
from memvault.transport.monitoring import RequestMetrics, new_registry
from memvault_api.guard import RequestGuard, add_error_handlers
from memvault_api.metrics import VaultCollector, health_routes
from memvault_api.routes import MCP_PATH, McpEndpoint, operation_routes


def create_service(vault: OpenVault, is_ready: Callable[[], bool], lifespan: Lifespan[FastAPI]) -> FastAPI:
    service = FastAPI(
        title="memvault",
        version=version("memvault"),
        summary="Long-term memory for AI agents that can prove every answer.",
        lifespan=lifespan,
        docs_url=None,  # These pages would load scripts from outside.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    registry = new_registry()
    registry.register(VaultCollector(vault))
    service.router.routes += operation_routes(vault).routes  # `include_router` would build each one again.
    service.include_router(health_routes(is_ready, registry))
    service.router.routes.append(Route(MCP_PATH, McpEndpoint(vault), include_in_schema=False))
    add_error_handlers(service)
    service.add_middleware(RequestGuard, settings=vault.settings)
    service.add_middleware(RequestMetrics, registry=registry)
    return service
