"""What the services that run FastAPI share: the application, its probes, its guard, and errors as JSON."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.domain.fields import well_formed
from memvault.domain.operation import ErrorDetail, ErrorReply
from memvault.errors import MemvaultError, whereabouts
from memvault.transport.http import check_address, status_of
from memvault.transport.monitoring import PROBE_PATHS, RequestMetrics, answer_probe, new_registry

logger = logging.getLogger(__name__)


def new_application(**options: Any) -> FastAPI:
    silent = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    options["telemetry"] = silent
    return FastAPI(**options)


def add_probes(application: FastAPI, is_ready: Callable[[], bool]) -> None:
    """Call it last, so that the metrics count the requests that other middleware refuses."""
    registry = new_registry()

    def probe(request: Request) -> Response:
        return Response(*answer_probe(request.scope["path"], registry, is_ready))

    for path in PROBE_PATHS:
        application.add_api_route(path, probe)
    application.add_middleware(RequestMetrics, registry=registry)


def error_response(error: MemvaultError, status: int | None = None) -> Response:
    status = status or status_of(error)
    reply = ErrorReply(error=ErrorDetail(code=error.code, message=well_formed(str(error))))
    headers = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
    return Response(reply.model_dump_json(), status, headers, "application/json")


class Guard(ABC):
    """Middleware that answers only its own host and origin, and lets no unexpected error's text out."""

    def __init__(self, app: ASGIApp, allowed_hosts: Sequence[str]) -> None:
        self._app = app
        self._allowed_hosts = allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        asked, added = Headers(scope=scope), self.reply_headers(scope["path"])

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(added)
            await send(message)

        try:
            check_address(asked.get("host", ""), asked.get("origin"), self._allowed_hosts)
            await self._app(scope, await self.checked_body(scope, receive), send_with_headers)
        except ClientDisconnect:
            return None
        except MemvaultError as error:
            await self.refusal(error)(scope, receive, send_with_headers)
        except Exception as error:  # Caught here, or the server would log its text.
            logger.error("A request failed with %s", whereabouts(error))
            await self.failure()(scope, receive, send_with_headers)

    async def checked_body(self, scope: Scope, receive: Receive) -> Receive:
        return receive

    @abstractmethod
    def reply_headers(self, path: str) -> Mapping[str, str]: ...

    @abstractmethod
    def refusal(self, error: MemvaultError) -> Response: ...

    @abstractmethod
    def failure(self) -> Response:
        """The reply after an error that was not expected."""
