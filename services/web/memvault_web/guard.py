"""What holds for every page: it answers only its own host and origin, and loads nothing from elsewhere."""

import logging
from collections.abc import Sequence

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.errors import MemvaultError, whereabouts
from memvault.transport.http import check_address
from memvault_web.problems import problem_page

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

logger = logging.getLogger(__name__)


class PageGuard:
    def __init__(self, app: ASGIApp, allowed_hosts: Sequence[str]) -> None:
        self._app = app
        self._allowed_hosts = allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update({**_HEADERS, "Cache-Control": caching})
            await send(message)

        request = Request(scope)
        try:
            check_address(request.headers.get("host", ""), request.headers.get("origin"), self._allowed_hosts)
            await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        except MemvaultError as error:
            await problem_page(request, error)(scope, receive, send_with_headers)
        except Exception as error:  # Caught here, or the server would log its text.
            logger.error("A page failed with %s", whereabouts(error))
            unexpected = MemvaultError(
                "The page met an error that it did not expect. The server's log says where."
            )
            await problem_page(request, unexpected)(scope, receive, send_with_headers)
