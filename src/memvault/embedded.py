"""The embedded server: the API, the web app and the job runner, put together in one process."""

import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from memvault.client import shortcut
from memvault.client.local import LocalBackend
from memvault.core.recall.api import RECALL
from memvault.core.vault.jobs import JobRunner
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import Settings
from memvault.core.vault.vault import OpenVault
from memvault.domain.operation import Operation
from memvault.errors import Unavailable
from memvault.features.access.tokens import authenticate
from memvault.features.backups.api import RestoreRequest
from memvault.features.backups.restore import carry_out, note_interruption, server_of
from memvault.features.health.api import STATUS
from memvault.features.sessions.api import DELIVERIES
from memvault.transport.monitoring import UVICORN_OPTIONS
from memvault_api.service import create_service
from memvault_web.service import create_web

HOST = "127.0.0.1"
_API_PATHS = ("v1", "mcp", "health", "ready", "metrics", "openapi.json")
_OWN_PREFIX = "/own"
_OWN_OPERATIONS: dict[str, Operation[Any, Any]] = {
    _OWN_PREFIX + each.path: each for each in (RECALL, STATUS, DELIVERIES)
}
"""What the commands in the server's own home ask of it by their shortcut. Its token reaches nothing else."""


def create_server(vault: OpenVault, own_token: str | None = None) -> uvicorn.Server:
    runner = JobRunner(vault)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        runner.start()
        yield
        runner.stop()

    api = create_service(vault, runner.warm.is_set, lifespan)
    web = create_web(
        lambda token: LocalBackend(vault, authenticate(vault, token)), vault.settings.allowed_hosts
    )

    async def both(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"][1:].partition("/")[0] in _API_PATHS:
            await api(scope, receive, send)
        elif own_token and scope["path"] in _OWN_OPERATIONS:
            response = await _answer_own_command(vault, own_token, Request(scope, receive))
            await response(scope, receive, send)
        else:
            await web(scope, receive, send)

    return uvicorn.Server(uvicorn.Config(both, **UVICORN_OPTIONS))


async def _answer_own_command(vault: OpenVault, token: str, request: Request) -> Response:
    """A refusal needs no words: the command then opens the vault itself, and meets the cause there."""
    if not secrets.compare_digest(
        request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()
    ):
        return Response(status_code=HTTPStatus.UNAUTHORIZED)
    operation = _OWN_OPERATIONS[request.scope["path"]]
    with suppress(Exception):
        asked = operation.request.model_validate_json(await request.body() or b"{}")
        reply = await run_in_threadpool(LocalBackend(vault).call, operation, asked)
        return Response(reply.model_dump_json(), media_type="application/json")
    return Response(status_code=HTTPStatus.UNPROCESSABLE_ENTITY)


def listen(port: int, host: str = HOST) -> socket.socket:
    # With the protocol named, asyncio switches off Nagle's algorithm, which would add 40 ms to a reply.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise Unavailable(
            f"Port {port} cannot be used on {host}: {error.strerror}. Choose another with --port or --host."
        ) from None
    return listener


def serve(settings: Settings, port: int, on_listening: Callable[[str], None], host: str = HOST) -> None:
    with listen(port, host) as listener:
        mark = shortcut.settings_mark(settings.home)
        vault = open_vault(settings)
        note_interruption(settings)
        on_listening(_url_of(listener))
        while restore := _serve_until_stopped(vault, listener, mark):
            carry_out(settings, restore)  # The port stays open, so requests wait rather than fail.
            vault = open_vault(settings)


def _url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serve_until_stopped(vault: OpenVault, listener: socket.socket, mark: str) -> RestoreRequest | None:
    """Returns the restore that it stopped for."""
    # Whoever reads the home is the owner, unless it also takes a passphrase.
    is_offered = ip_address(listener.getsockname()[0]).is_loopback and not vault.settings.passphrase
    own_token = secrets.token_urlsafe(32) if is_offered else None
    server, asked = create_server(vault, own_token), []

    def stop_for(restore: RestoreRequest) -> None:
        asked.append(restore)
        server.should_exit = True

    server_of(vault).restore_later = stop_for
    with closing(vault), listener.dup() as own, ExitStack() as offers:
        if own_token:
            address = _url_of(listener) + _OWN_PREFIX
            offers.enter_context(shortcut.offer(vault.settings.home, mark, address, own_token))
        server.run([own])  # It closes the socket that it is given.
    return asked[-1] if asked else None
