"""Which addresses a server answers to, the status of each error, and what a client trusts."""

import ssl
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import urlsplit

from memvault import errors
from memvault.errors import Forbidden

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

_STATUS_BY_ERROR: dict[type, HTTPStatus] = {
    errors.InvalidInput: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.Unreadable: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.Unauthenticated: HTTPStatus.UNAUTHORIZED,
    errors.Forbidden: HTTPStatus.FORBIDDEN,
    errors.MemvaultError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def check_address(host: str, origin: str | None, allowed_hosts: Iterable[str]) -> None:
    """By the request's headers. A web page can reach loopback, by its own name or from its own origin."""
    host = host.lower()
    if _host_name(host) not in (*LOOPBACK_HOSTS, *map(str.lower, allowed_hosts)):
        raise Forbidden("This server does not answer to that Host. See the setting `allowed_hosts`.")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise Forbidden("Requests from another Origin are refused.")


def _host_name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def status_of(error: errors.MemvaultError) -> HTTPStatus:
    return next(_STATUS_BY_ERROR[kind] for kind in type(error).__mro__ if kind in _STATUS_BY_ERROR)


def verification_for(url: str) -> ssl.SSLContext | bool:
    """httpx's `verify`. Reading the system's certificates takes 50 ms, so plain HTTP trusts none."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http://") else True
