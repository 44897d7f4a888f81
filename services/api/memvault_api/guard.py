"""Checks that come before any route: who the request is addressed to, where it is from, and its size."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.core.sources.api import STAGE_PATH
from memvault.core.vault.settings import Settings
from memvault.domain.fields import MIB, REQUEST_BYTES_MAX
from memvault.domain.reading import Format
from memvault.errors import MemvaultError, TooLarge
from memvault.features.files.api import WRITE_FILE, WRITE_REQUEST_BYTES_MAX
from memvault.features.workers.api import FINISH, RESULT_BYTES_MAX
from memvault.transport.http import check_address
from memvault_api.errors import error_response, unexpected_error_response

VALUES_MAX = 120_000
"""Parsed, a value takes up to a hundred times its bytes. The fullest batch of events has 108,000."""
_UP_TO_A_VALUE = re.compile(rb'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+[,\[{]', re.DOTALL)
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
            receive = _bounded(receive, bytes_max)
            if scope["path"] != STAGE_PATH:  # Every other body is JSON.
                receive = await _taken_in(scope, receive)
            await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        except MemvaultError as error:
            await error_response(error)(scope, receive, send_with_headers)
        except Exception as error:  # Caught here, or the server would log its text.
            await unexpected_error_response(error)(scope, receive, send_with_headers)


def _check_size(size_bytes: int, bytes_max: int) -> None:
    if size_bytes > bytes_max:
        raise TooLarge(f"The request is larger than the limit of {bytes_max // MIB} MiB.")


def _check_values(body: bytes) -> None:
    """Counts the commas and opening brackets outside strings."""
    if sum(map(body.count, b",[{")) <= VALUES_MAX:
        return
    position = 0
    for _ in range(VALUES_MAX + 1):
        if not (found := _UP_TO_A_VALUE.match(body, position)):
            return
        position = found.end()
    raise TooLarge(f"The request holds more than the limit of {VALUES_MAX:,} values.")


async def _taken_in(scope: Scope, receive: Receive) -> Receive:
    """Checks the whole body before anything parses it, or wraps its refusal in another error."""
    body = await Request(scope, receive).body()
    _check_values(body)
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return waiting.pop() if waiting else await receive()

    return receive_again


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
