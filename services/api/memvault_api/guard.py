"""Checks that come before any route: whom the request is addressed to, where it is from, and its size."""

import re
from http import HTTPStatus

from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope

from memvault.core.sources.api import STAGE_PATH
from memvault.core.vault.settings import Settings
from memvault.domain.fields import MIB, REQUEST_BYTES_MAX
from memvault.domain.reading import Format
from memvault.errors import MemvaultError, TooLarge
from memvault.features.files.api import WRITE_FILE, WRITE_REQUEST_BYTES_MAX
from memvault.features.workers.api import FINISH, RESULT_BYTES_MAX
from memvault.transport.serving import Guard, error_response

VALUES_MAX = 120_000
"""Parsed, a value takes up to a hundred times its bytes. The fullest batch of events has 108,000."""
_UP_TO_A_VALUE = re.compile(rb'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+[,\[{]', re.DOTALL)


class RequestGuard(Guard):
    """The API's guard, which also bounds a request's bytes and values before any route parses them."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        super().__init__(app, settings.allowed_hosts)
        self._bytes_max_by_path = {
            STAGE_PATH: max(map(settings.limits.bytes_max, Format)),
            FINISH.path: RESULT_BYTES_MAX,
            WRITE_FILE.path: WRITE_REQUEST_BYTES_MAX,
        }

    async def checked_body(self, scope: Scope, receive: Receive) -> Receive:
        bytes_max = self._bytes_max_by_path.get(scope["path"], REQUEST_BYTES_MAX)
        _check_size(int(Headers(scope=scope).get("content-length", 0)), bytes_max)
        receive = _bounded(receive, bytes_max)
        is_json = scope["path"] != STAGE_PATH
        return await _taken_in(scope, receive) if is_json else receive

    def reply_headers(self, path: str) -> dict[str, str]:
        return {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

    def refusal(self, error: MemvaultError) -> Response:
        return error_response(error)

    def failure(self) -> Response:
        error = MemvaultError("The server met an error that it did not expect. Its log says where.")
        return error_response(error, HTTPStatus.INTERNAL_SERVER_ERROR)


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
