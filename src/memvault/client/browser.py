"""Taking the owner's browser to the web app."""

import os
import sys
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlencode

import httpx2

from memvault.client.backend import saved_server_at
from memvault.client.library import Vault
from memvault.core.vault.settings import Settings
from memvault.errors import Unavailable
from memvault.features.access.api import SIGN_IN_PATH

_PATIENCE_SECONDS = 60
"""A server that has just started takes connections before it answers. A closed port refuses at once."""


def web_port(settings: Settings) -> int | None:
    """Where the tunnel brings the saved server's web app."""
    server = saved_server_at(settings.home, settings.url)
    return server.forwards["web"].local if server and "web" in server.forwards else None


def find_web_app(api_url: str | None, port: int) -> str:
    """An embedded server has it at the API's address. A stack has it on a port of its own."""
    usual = f"http://127.0.0.1:{port}"
    for address in filter(None, (api_url, usual)):
        address = (address if "://" in address else f"http://{address}").rstrip("/")
        with suppress(httpx2.TransportError, httpx2.InvalidURL):
            answer = httpx2.get(f"{address}/alive", trust_env=False, timeout=_PATIENCE_SECONDS)
            if answer.status_code == HTTPStatus.NO_CONTENT:
                return address
    raise Unavailable(f"No web app answers at {usual}. Start it with `memvault serve`, or give its --port.")


def sign_in_link(vault: Vault, address: str, workspace: str | None) -> str:
    query = {"code": vault.create_pass(once=True).secret} | ({"w": workspace} if workspace else {})
    return f"{address}{SIGN_IN_PATH}?{urlencode(query)}"


def launch_browser(link: str) -> None:
    """Only on a desktop: a text browser would take over the terminal, and use the link up."""
    if sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(link,)).start()  # It may wait for the browser.
