"""The HTTP status of each error."""

from http import HTTPStatus

from memvault.domain import errors

_STATUS_BY_ERROR: dict[type, HTTPStatus] = {
    errors.InvalidInput: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.Unreadable: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.Unauthenticated: HTTPStatus.UNAUTHORIZED,
    errors.Forbidden: HTTPStatus.FORBIDDEN,
    errors.MemvaultError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def status_of(error: errors.MemvaultError) -> HTTPStatus:
    return next(_STATUS_BY_ERROR[kind] for kind in type(error).__mro__ if kind in _STATUS_BY_ERROR)
