"""Errors as JSON. No reply or log line carries the text of an unexpected exception.

Checks that come before any route: who the request is addressed to, where it is from, and its size.
"""

import logging
import re
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault import errors
from memvault.core.sources.api import STAGE_PATH
from memvault.core.vault.settings import Settings
from memvault.domain.fields import MIB, REQUEST_BYTES_MAX, describe_problems, well_formed
from memvault.domain.operation import ErrorDetail, ErrorReply
from memvault.domain.reading import Format
from memvault.errors import MemvaultError, TooLarge
from memvault.features.files.api import WRITE_FILE, WRITE_REQUEST_BYTES_MAX
from memvault.features.workers.api import FINISH, RESULT_BYTES_MAX
from memvault.transport.http import check_address, status_of

logger = logging.getLogger(__name__)
VALUES_MAX = 120_000
"""Parsed, a value takes up to a hundred times its bytes. The fullest batch of events has 108,000."""
_UP_TO_A_VALUE = re.compile(rb'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+[,\[{]', re.DOTALL)
_REPLY_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def error_response(error: errors.MemvaultError) -> Response:
    status = status_of(error)
    response = _response(status, error.code, str(error))
    if status is HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def unexpected_error_response(error: Exception) -> Response:
    logger.error("A request failed with %s", errors.whereabouts(error))
    message = "The server met an error that it did not expect. Its log says where."
    return _response(HTTPStatus.INTERNAL_SERVER_ERROR, errors.MemvaultError.code, message)


def add_error_handlers(service: FastAPI) -> None:
    @service.exception_handler(errors.MemvaultError)
    async def known(_: Request, error: errors.MemvaultError) -> Response:
        return error_response(error)

    @service.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problems = [
            {**problem, "loc": () if problem["type"] == "json_invalid" else problem["loc"][1:]}
            for problem in error.errors()
        ]
        return error_response(errors.InvalidInput(describe_problems(problems)))

    @service.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, RecursionError):  # FastAPI wraps what parsing the body raises.
            return error_response(errors.InvalidInput("request: it is nested too deeply."))
        code = errors.NotFound.code if error.status_code == HTTPStatus.NOT_FOUND else errors.InvalidInput.code
        response = _response(error.status_code, code, f"{error.detail}. The routes are in /openapi.json.")
        response.headers.update(error.headers or {})
        return response


def _response(status: int, code: str, message: str) -> Response:
    reply = ErrorReply(error=ErrorDetail(code=code, message=well_formed(message)))
    return Response(reply.model_dump_json(), status, media_type="application/json")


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
