"""A bounded load: one writer, one capturing agent and one reader, each with a rest between its calls."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from memvault import Vault
from memvault.errors import Unavailable
from tests.stack.engine import until
from tests.stack.server import API

SESSION = "under-load"
CALLS_MAX = 2_000
QUESTION, ANSWER = (
    "when are deploys frozen?",
    "Deploys are frozen on Fridays, and from 20 November until 2 January.",
)


def crate(number):
    return f"Crate {number} is stored in Harbour."


class Load:
    def __init__(self, server, client):
        self.written, self.turns, self.recalls, self.failed_recalls = [], [], 0, []
        """What was acknowledged, and how the reader fared while the api was up."""
        self._server, self._client = server, client
        self._stop, self._api_is_up = threading.Event(), threading.Lock()
        self._work = []

    @contextmanager
    def running(self):
        self._stop.clear()
        with ThreadPoolExecutor() as pool:
            self._work = [pool.submit(work) for work in (self._write, self._capture, self._read)]
            try:
                yield
            finally:
                self._stop.set()
        self._raise_surprises()

    def goes_on(self):
        """Returns once a write and a recall have both come through."""
        written, recalls = len(self.written), self.recalls
        until(lambda: self._raise_surprises() or (len(self.written) > written and self.recalls > recalls))

    @contextmanager
    def api_down(self):
        with self._api_is_up:
            yield
            until(self._server.api_is_ready)

    def _raise_surprises(self):
        for work in self._work:
            if work.done():
                work.result()

    def _rounds(self, rest_seconds):
        return itertools.takewhile(lambda _: not self._stop.wait(rest_seconds), range(CALLS_MAX))

    def _write(self):
        """A write that fails is sent again under its key: the server may have stored it already."""
        with self._client.vault() as vault:

            def acknowledged(number):
                try:
                    claim = {"subject": f"Crate {number}", "key": "stored in", "value": "Harbour"}
                    return vault.remember(crate(number), **claim, idempotency_key=f"crate-{number}")
                except Unavailable:
                    return None

            for _ in self._rounds(1):
                number = len(self.written)
                until(lambda number=number: acknowledged(number))
                self.written.append(crate(number))

    def _capture(self):
        for _ in self._rounds(3):
            number = len(self.turns)
            self._client.capture_turn(SESSION, f"turn-{number}", f"Please count the barrels in bay {number}.")
            self.turns.append(number)

    def _read(self):
        """On the server's own port, so that a cut tunnel is no excuse."""
        token = self._server.secret("owner-token")
        for number in self._rounds(0.5):
            with self._api_is_up, Vault(self._client.folder / "reader", url=API, token=token) as vault:
                try:
                    engines = ["local", "graph", "hindsight"] if number % 4 == 0 else None
                    results = vault.recall(QUESTION, engines=engines).results
                    assert ANSWER in [result.text for result in results]
                except Exception as error:
                    self.failed_recalls.append(repr(error))
                self.recalls += 1
