"""The routes that need no token, and show no content."""

from collections.abc import Callable
from http import HTTPStatus

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest


def health_routes(is_ready: Callable[[], bool], registry: CollectorRegistry) -> APIRouter:
    router = APIRouter(tags=["health"])

    @router.get("/health", summary="The process is up", operation_id="health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get(
        "/ready",
        summary="Indexes and models are loaded",
        operation_id="ready",
        responses={503: {"description": "Not yet"}},
    )
    async def ready(response: Response) -> dict[str, str]:
        if is_ready():
            return {"status": "ready"}
        response.status_code = HTTPStatus.SERVICE_UNAVAILABLE
        return {"status": "starting"}

    @router.get("/metrics", summary="Prometheus metrics", operation_id="metrics", response_class=Response)
    def prometheus_metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router
