"""The embedded server: the API, the web app and the job runner, put together in one process."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import partial

import uvicorn
from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.runner import JobRunner
from memvault.core.vault.settings import Settings
from memvault.core.vault.vault import OpenVault
from memvault.errors import Unavailable
from memvault.features.access.tokens import authenticate
from memvault.features.backups.api import RestoreRequest
from memvault.features.backups.restore import carry_out, note_interruption, server_of
from memvault.features.export.client.schedule import export_when_due
from memvault.transport.monitoring import UVICORN_OPTIONS
from memvault_api.service import create_service
from memvault_web.service import create_web

HOST = "127.0.0.1"
_API_PATHS = ("v1", "mcp", "health", "ready", "metrics", "openapi.json")


def create_server(vault: OpenVault) -> uvicorn.Server:
    runner = JobRunner(vault, [partial(export_when_due, vault)])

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
        is_page = scope["type"] == "http" and scope["path"][1:].partition("/")[0] not in _API_PATHS
        await (web if is_page else api)(scope, receive, send)

    return uvicorn.Server(uvicorn.Config(both, **UVICORN_OPTIONS))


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
        vault = open_vault(settings)
        note_interruption(settings)
        shown_host = f"[{host}]" if ":" in host else host
        on_listening(f"http://{shown_host}:{listener.getsockname()[1]}")
        while restore := _serve_until_stopped(vault, listener):
            carry_out(settings, restore)  # The port stays open, so requests wait rather than fail.
            vault = open_vault(settings)


def _serve_until_stopped(vault: OpenVault, listener: socket.socket) -> RestoreRequest | None:
    """Returns the restore that it stopped for."""
    server, asked = create_server(vault), []

    def stop_for(restore: RestoreRequest) -> None:
        asked.append(restore)
        server.should_exit = True

    server_of(vault).restore_later = stop_for
    with closing(vault), listener.dup() as own:  # The server closes the socket that it is given.
        server.run([own])
    return asked[-1] if asked else None
