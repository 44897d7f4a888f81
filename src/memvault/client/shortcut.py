"""A command's short way to a running server: the hook's HTTP, and replies as plain documents.

Loading the settings, the models of requests and an HTTP library takes several times as long as a recall.
The shortcut decides nothing by itself. It is taken only under settings that were loaded properly before,
and on any refusal, outage or doubt the command goes through the library, which explains what is wrong.

It leads to the server that the variables or `memvault connect` name, or to `memvault serve` on this home.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault.client.history import HistoryWatch
from memvault.disk import held_lock, private, read_if_present, remove_if_present, replace_file
from memvault.errors import Unavailable
from memvault.hook import connection, server

if TYPE_CHECKING:
    from memvault.core.vault.settings import Settings

Document = dict[str, Any]

OFFER_NAME = "serving.json"
"""Where the home's own server says how to reach it. That holds only while the server has the file locked."""
CHECKED_NAME = "checked-settings"
"""Holds the mark of the last settings that were found to name the server which the shortcut would take."""
PATIENCE_SECONDS = 15

_URL, _TOKEN = "MEMVAULT_URL", "MEMVAULT_TOKEN"
_CONFIG_NAME, _SAVED_SERVER_NAME = "config.toml", "server.json"
_WITHOUT_BEARING = ("MEMVAULT_HOME", "MEMVAULT_MODEL_CACHE", "MEMVAULT_DEBUG")
_UNEXPECTED = (OSError, ValueError, LookupError, TypeError, RecursionError)


class NoShortcut(Unavailable):
    """The command has to go through the library. No user sees this."""


class Shortcut:
    """The way to one server. `url` is as in the settings: None for the vault in this home."""

    def __init__(self, home: Path, url: str | None, address: str, token: str) -> None:
        if not (token.isascii() and token.isprintable()):
            raise NoShortcut
        self.home, self.url = home, url
        self._connection = connection.AgentsConnection(address, token, "")
        self.watch = HistoryWatch(home, url, self.send)

    def send(self, path: str, request: Document | None = None, *, expecting: str = "") -> Document:
        """Without a request, it is a `GET`. `expecting` is a field by which the reply is known."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            if request is None:
                reply = server.get(self._connection, path, deadline)
            else:
                given = {name: value for name, value in request.items() if value is not None}
                reply = server.post(self._connection, path, given, deadline)
        except _UNEXPECTED:
            raise NoShortcut from None
        if expecting and expecting not in reply:
            raise NoShortcut
        return reply


@contextmanager
def shortcut() -> Iterator[Shortcut]:
    """Raises `NoShortcut` if there is none, or if the block meets a reply that it did not expect."""
    try:
        home = Path(connection.home()).absolute()
        yield _to_named_server(home) or _to_own_server(home)
    except _UNEXPECTED:
        raise NoShortcut from None


@contextmanager
def offer(home: Path, mark: str, address: str, token: str) -> Iterator[None]:
    """For the home's own server, while it runs. If it cannot say so, commands open the vault themselves."""
    path = home / OFFER_NAME
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(held_lock(path, wait_seconds=0))
            stack.callback(remove_if_present, str(path))
            with open(path, "w", encoding="utf-8", opener=private) as file:
                json.dump({"settings": mark, "address": address, "token": token}, file)
        yield


def settings_mark(home: Path) -> str:
    """It changes with whatever the settings are made of. A token counts only by being there."""
    variables = {name: name == _TOKEN or value for name, value in _variables().items()}
    written = [read_if_present(str(home / name)) for name in (_CONFIG_NAME, _SAVED_SERVER_NAME)]
    return sha256(ascii((sorted(variables.items()), written)).encode()).hexdigest()


def note_settings(settings: "Settings") -> None:
    """Opens the shortcut for the next command, if it leads where these settings do."""
    home, token = settings.home, settings.token and settings.token.get_secret_value()
    with suppress(*_UNEXPECTED):
        # The mark of a passphrase would confirm a guess at it.
        if _named_server(home) == (settings.url, token) and not (settings.passphrase or _is_checked(home)):
            replace_file(home / CHECKED_NAME, settings_mark(home).encode(), durable=False)


def _to_named_server(home: Path) -> Shortcut | None:
    if not (named := _named_server(home)):
        return None
    if not _is_checked(home):
        raise NoShortcut
    url, token = named
    return Shortcut(home, url, url if "://" in url else f"http://{url}", token)


def _named_server(home: Path) -> tuple[str, str] | None:
    variables = _variables()
    if _URL in variables:
        return variables[_URL], variables[_TOKEN]
    if not (content := read_if_present(str(home / _SAVED_SERVER_NAME))):
        return None
    saved = json.loads(content)
    url = f"http://127.0.0.1:{saved['forwards']['api']['local']}"
    return url, variables.get(_TOKEN) or saved["owner"]["secret"]


def _is_checked(home: Path) -> bool:
    """An address and a token alone leave nothing to check."""
    has_files = any((home / name).exists() for name in (_CONFIG_NAME, _SAVED_SERVER_NAME))
    if not has_files and _variables().keys() == {_URL, _TOKEN}:
        return True
    return read_if_present(str(home / CHECKED_NAME)) == settings_mark(home).encode()


def _to_own_server(home: Path) -> Shortcut:
    """A killed server's offer, or a copy of it in another home, is not locked. Its port may be anyone's."""
    offered = json.loads((home / OFFER_NAME).read_bytes())
    with suppress(BlockingIOError), held_lock(home / OFFER_NAME, shared=True, wait_seconds=0):
        raise NoShortcut
    if offered["settings"] != settings_mark(home):  # It would answer under other settings than ours.
        raise NoShortcut
    return Shortcut(home, None, offered["address"], offered["token"])


def _variables() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if value and name.upper().startswith("MEMVAULT_") and name not in _WITHOUT_BEARING
    }
