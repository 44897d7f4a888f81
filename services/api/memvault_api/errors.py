"""Errors as JSON. No reply or log line carries the text of an unexpected exception."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from memvault import errors
from memvault.domain.fields import describe_problems, well_formed
from memvault.domain.operation import ErrorDetail, ErrorReply
from memvault.transport.http import status_of

logger = logging.getLogger(__name__)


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
