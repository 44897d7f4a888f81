"""How a browser holds its session: sealed in a cookie, under a key in its `localStorage`.

A browser sends a host's cookies to every port, so any other server on 127.0.0.1 can catch this one. It keeps
`localStorage` for one port alone. The scripts send the key with each request; neither half works alone.
"""

from typing import NamedTuple

from cryptography.fernet import Fernet, InvalidToken
from starlette.requests import Request

from memvault.errors import Forbidden, Unauthenticated

NOT_SIGNED_IN = "This browser is not signed in."
KEY_HEADER = "X-Memvault-Key"

_tickets = Fernet(Fernet.generate_key())


class Credentials(NamedTuple):
    """The two halves by which a browser is signed in."""

    secret: str
    """Of the browser session."""
    key: str

    def sealed(self) -> str:
        return Fernet(self.key).encrypt(self.secret.encode()).decode()

    def ticket(self, path: str) -> str:
        """Stands for the key at one address, which the browser loads by itself: a picture or a download."""
        return _tickets.encrypt(f"{self.key} {path}".encode()).decode()


class KeyNotSent(Exception):
    """The browser followed a link. It is sent a script that asks again, with the key."""


def new_credentials(secret: str) -> Credentials:
    return Credentials(secret, Fernet.generate_key().decode())


def session_cookie(request: Request) -> str:
    """Named for the port, so that two vaults do not sign each other out."""
    return f"memvault-{request.url.port or 0}"


def credentials_of(request: Request) -> Credentials:
    if not (sealed := request.cookies.get(session_cookie(request))):
        raise Unauthenticated(NOT_SIGNED_IN)
    key = request.headers.get(KEY_HEADER) or _key_in_ticket(request)
    if not key and request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        raise KeyNotSent
    try:
        return Credentials(Fernet(key).decrypt(sealed).decode(), key)
    except (InvalidToken, ValueError):
        raise Unauthenticated(NOT_SIGNED_IN) from None


def _key_in_ticket(request: Request) -> str:
    if not (ticket := request.query_params.get("ticket")):
        return ""
    try:
        key, _, path = _tickets.decrypt(ticket).decode().partition(" ")
    except (InvalidToken, ValueError):
        key = path = ""
    if request.method != "GET" or path != request.scope["path"]:
        raise Forbidden("This link has ended. Reload the page that it is on.")
    return key
