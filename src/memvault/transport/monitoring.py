"""What every service shows its operator: `/health`, `/ready` and `/metrics`. None carries content."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.errors import Unavailable

PROBE_PATHS = ("/health", "/ready", "/metrics")
UVICORN_OPTIONS: dict[str, Any] = {
    "log_config": None,
    "access_log": False,  # A URL can hold a workspace's name, a question or a sign-in code.
    "server_header": False,
    "proxy_headers": False,
    "timeout_keep_alive": 75,
    "timeout_graceful_shutdown": 15,
}
_BUCKET_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


def new_registry() -> CollectorRegistry:
    """One service's metrics, starting with those of its process."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return registry


class RequestMetrics:
    """ASGI middleware: `app.add_middleware(RequestMetrics, registry=registry)`.

    A request is labelled by its route's pattern, never by its address.
    """

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "memvault_request_seconds",
            "Time taken to answer a request.",
            ("route", "status"),
            buckets=_BUCKET_SECONDS,
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._seconds.labels(route, int(message["status"])).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_and_count)


class ProbeAnswer(NamedTuple):
    """The answer to a probe, as the first arguments of a Starlette `Response`."""

    content: bytes
    status_code: int
    headers: dict[str, str]


def answer_probe(path: str, registry: CollectorRegistry, is_ready: Callable[[], bool]) -> ProbeAnswer:
    if path == "/metrics":
        return ProbeAnswer(generate_latest(registry), HTTPStatus.OK, {"Content-Type": CONTENT_TYPE_LATEST})
    if path == "/health":
        status, word = HTTPStatus.OK, "ok"
    elif path == "/ready":
        status, word = (
            (HTTPStatus.OK, "ready") if is_ready() else (HTTPStatus.SERVICE_UNAVAILABLE, "starting")
        )
    else:
        status, word = HTTPStatus.NOT_FOUND, "not found"
    return ProbeAnswer(json.dumps({"status": word}).encode(), status, {"Content-Type": "application/json"})


@contextmanager
def serving_probes(
    host: str, port: int, registry: CollectorRegistry, is_ready: Callable[[], bool]
) -> Iterator[int]:
    """The three routes, from a thread, for a service that has no HTTP server of its own. Gives the port."""

    class Probes(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            answer = answer_probe(self.path.partition("?")[0], registry, is_ready)
            self.send_response_only(answer.status_code)
            for name, value in (answer.headers | {"Content-Length": str(len(answer.content))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.content)

        def log_message(self, format: str, *args: object) -> None:
            """A probe is not news."""

    try:
        server = ThreadingHTTPServer((host, port), Probes)
    except OSError as error:
        raise Unavailable(f"Port {port} on {host} cannot be used: {error.strerror}.") from None
    with server:
        threading.Thread(target=server.serve_forever, name="probes", daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
