"""A web page can reach loopback through the browser, by its own name or from its own origin."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from memvault.domain.errors import Forbidden

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


def check_address(host: str, origin: str | None, allowed_hosts: Iterable[str]) -> None:
    """`host` and `origin` are the request's headers."""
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
