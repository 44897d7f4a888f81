"""`/health`, `/ready` and `/metrics`, for when the web app is a service of its own."""

from functools import partial

import httpx2
from fastapi import FastAPI, Request, Response

from memvault.transport.monitoring import PROBE_PATHS, RequestMetrics, answer_probe, new_registry

API_SECONDS = 3


def add_probes(web: FastAPI, api_url: str) -> None:
    """It is ready while the API is, since no page can be made without that."""
    registry = new_registry()
    api = httpx2.Client(
        base_url=api_url if "://" in api_url else f"http://{api_url}", timeout=API_SECONDS, trust_env=False
    )

    def probe(request: Request) -> Response:
        return Response(*answer_probe(request.url.path, registry, partial(_is_ready, api)))

    for path in PROBE_PATHS:
        web.add_api_route(path, probe)
    web.add_middleware(RequestMetrics, registry=registry)


def _is_ready(api: httpx2.Client) -> bool:
    try:
        return api.get("/ready").is_success
    except httpx2.TransportError:
        return False
