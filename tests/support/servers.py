import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx2

from memvault import embedded
from memvault.core.vault.dispatch import perform
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.features.access.api import CREATE_TOKEN, CreateTokenRequest
from memvault.transport.http import verification_for
from memvault_web.credentials import KEY_HEADER

PATIENCE_SECONDS = 120
LOOPBACK = {"trust_env": False, "verify": verification_for("http://127.0.0.1")}
"""Options of a client that is quick to make, for tests that poll."""


@dataclass
class Server:
    url: str
    token: str
    vault: OpenVault
    http: httpx2.Client

    def request(self, method, path, token=None, headers=(), **arguments):
        authorization = {"Authorization": f"Bearer {token or self.token}"}
        return self.http.request(method, path, headers=authorization | dict(headers), **arguments)


def web_client(url, timeout=PATIENCE_SECONDS):
    """Once it has signed in, it sends the key beside the cookie, as the web app's scripts do."""

    def keep_key(response):
        if response.url.path == "/sign-in" and (key := re.search(rb'data-key="(.+?)"', response.read())):
            http.headers[KEY_HEADER] = key[1].decode()

    http = httpx2.Client(base_url=url, timeout=timeout, event_hooks={"response": [keep_key]}, **LOOPBACK)
    return http


@contextmanager
def running_server(home, port=0, **options):
    """The real embedded server, on a loopback port, in a thread."""
    vault = open_vault(load_settings(home), **options)
    name = f"test-{time.time_ns()}"
    token = perform(vault, LOCAL_OWNER, CREATE_TOKEN, CreateTokenRequest(name=name, owner=True)).token
    server = embedded.create_server(vault)
    with embedded.listen(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with web_client(url) as http:
                eventually(lambda: http.get("/ready").status_code == 200)
                yield Server(url, token, vault, http)
        finally:
            server.should_exit = True
            thread.join()
            vault.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def probe(port, path):
    """None until something listens there."""
    with suppress(httpx2.TransportError):
        return httpx2.get(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE_SECONDS, **LOOPBACK)
    return None


def eventually(condition):
    """The bound only keeps a broken test from hanging."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return outcome
