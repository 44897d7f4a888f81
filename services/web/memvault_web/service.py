"""The web application."""

from collections.abc import Callable, Sequence

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from memvault.client.backend import Backend
from memvault.errors import MemvaultError, NotFound
from memvault_web.credentials import KeyNotSent
from memvault_web.guard import PageGuard
from memvault_web.problems import problem_page
from memvault_web.rendering import render
from memvault_web.views import ROUTERS
from memvault_web.views.importing import Imports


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
