"""The web application: its routes, its guard, and the pages for errors."""

from collections.abc import Callable, Sequence

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from memvault.client.backend import Backend
from memvault.errors import MemvaultError, NotFound
from memvault.transport.serving import Guard, new_application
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


class PageGuard(Guard):
    """The web app's guard, under which a page loads nothing from elsewhere and is kept in no cache."""

    def reply_headers(self, path: str) -> dict[str, str]:
        return _HEADERS | {"Cache-Control": "no-cache" if path.startswith("/static/") else "no-store"}

    def refusal(self, error: MemvaultError) -> Response:
        return problem_page(error)

    def failure(self) -> Response:
        message = "The page met an error that it did not expect. The server's log says where."
        return problem_page(MemvaultError(message))


def create_web(open_api: Callable[[str], Backend], allowed_hosts: Sequence[str]) -> FastAPI:
    """`open_api` gives the API as the bearer of a token sees it."""
    web = new_application(openapi_url=None)
    web.state.open_api, web.state.imports = open_api, Imports()
    for router in ROUTERS:
        web.include_router(router)
    web.mount("/static", StaticFiles(packages=[("memvault_web", "static")]))

    @web.exception_handler(MemvaultError)
    async def known(request: Request, error: MemvaultError) -> Response:
        return problem_page(error)

    @web.exception_handler(KeyNotSent)
    async def ask_again(request: Request, error: KeyNotSent) -> Response:
        return render("opening.html", key=None)

    @web.exception_handler(HTTPException)
    async def unknown_address(request: Request, error: HTTPException) -> Response:
        return problem_page(NotFound("There is no such page."))

    web.add_middleware(PageGuard, allowed_hosts=allowed_hosts)
    return web
