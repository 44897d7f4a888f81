"""Checks that come before any route: who the request is addressed to, where it is from, and its size."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.app.settings import Settings
from memvault.domain.errors import MemvaultError, TooLarge
from memvault.domain.limits import MIB, REQUEST_BYTES_MAX
from memvault.domain.reading import Format
from memvault.protocol.files import WRITE_FILE, WRITE_REQUEST_BYTES_MAX
from memvault.protocol.hosts import check_address
from memvault.protocol.importing import STAGE_PATH
from memvault.protocol.workers import FINISH, RESULT_BYTES_MAX
from memvault_api.errors import error_response, unexpected_error_response

_REPLY_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class RequestGuard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._hosts = settings.allowed_hosts
        self._bytes_max_by_path = {
            STAGE_PATH: max(map(settings.limits.bytes_max, Format)),
            FINISH.path: RESULT_BYTES_MAX,
            WRITE_FILE.path: WRITE_REQUEST_BYTES_MAX,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        bytes_max = self._bytes_max_by_path.get(scope["path"], REQUEST_BYTES_MAX)
        try:
            check_address(headers.get("host", ""), headers.get("origin"), self._hosts)
            _check_size(int(headers.get("content-length", 0)), bytes_max)
            await self._app(scope, _bounded(receive, bytes_max), send_with_headers)
        except ClientDisconnect:
            return None
        except MemvaultError as error:
            await error_response(error)(scope, receive, send_with_headers)
        except Exception as error:  # Caught here, or the server would log its text.
            await unexpected_error_response(error)(scope, receive, send_with_headers)


def _check_size(size_bytes: int, bytes_max: int) -> None:
    if size_bytes > bytes_max:
        raise TooLarge(f"The request is larger than the limit of {bytes_max // MIB} MiB.")


def _bounded(receive: Receive, bytes_max: int) -> Receive:
    """A chunked request declares no length."""
    received = 0

    async def bounded_receive() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        _check_size(received, bytes_max)
        return message

    return bounded_receive
