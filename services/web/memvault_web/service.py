"""What holds for every page: it answers only its own host and origin, and loads nothing from elsewhere.

The web application.
"""

import logging
from collections.abc import Callable, Sequence

from fastapi import FastAPI, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.client.backend import Backend
from memvault.errors import MemvaultError, NotFound, whereabouts
from memvault.transport.http import check_address
from memvault_web.credentials import KeyNotSent
from memvault_web.rendering import problem_page, render
from memvault_web.views import browsing, changing, importing, manage, sign_in, sources
from memvault_web.views.importing import Imports

ROUTERS = tuple(each.router for each in (sign_in, browsing, changing, importing, sources, manage))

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


def create_web(open_api: Callable[[str], Backend], allowed_hosts: Sequence[str]) -> FastAPI:
    """`open_api` gives the API as the bearer of a token sees it."""
    web = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    web.state.open_api, web.state.imports = open_api, Imports()
    for router in ROUTERS:
        web.include_router(router)
    web.mount("/static", StaticFiles(packages=[("memvault_web", "static")]))

    @web.exception_handler(MemvaultError)
    async def known(request: Request, error: MemvaultError) -> Response:
        return problem_page(request, error)

    @web.exception_handler(KeyNotSent)
    async def ask_again(request: Request, error: KeyNotSent) -> Response:
        return render("opening.html", key=None)

    @web.exception_handler(HTTPException)
    async def unknown_address(request: Request, error: HTTPException) -> Response:
        return problem_page(request, NotFound("There is no such page."))

    web.add_middleware(PageGuard, allowed_hosts=allowed_hosts)
    return web
