"""The embedded server: the API and the job runner, put together in one process."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI

from memvault.app.runner import JobRunner
from memvault.app.settings import Settings
from memvault.app.vault import OpenVault
from memvault.domain.errors import Unavailable
from memvault_api.service import create_service

HOST = "127.0.0.1"
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS_MAX = 15


def create_server(vault: OpenVault) -> uvicorn.Server:
    runner = JobRunner(vault)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        runner.start()
        yield
        runner.stop()

    config = uvicorn.Config(
        create_service(vault, runner.warm.is_set, lifespan),
        log_config=None,
        access_log=False,  # A URL can hold a workspace's name.
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS_MAX,
    )
    return uvicorn.Server(config)


def listen(port: int) -> socket.socket:
    # With the protocol named, asyncio switches off Nagle's algorithm, which would add 40 ms to a reply.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise Unavailable(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from None
    return listener


def serve(settings: Settings, port: int, on_listening: Callable[[str], None]) -> None:
    with listen(port) as listener:
        vault = OpenVault(settings)
        server = create_server(vault)
        on_listening(f"http://{HOST}:{listener.getsockname()[1]}")
        server.run([listener])
