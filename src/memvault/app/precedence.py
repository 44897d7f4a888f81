"""Questions go before background work: Python runs one thread at a time, and sharing slows them tenfold."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

PAUSE_SECONDS_MAX = 0.1
TURN_SECONDS = 0.004
"""Under constant load, background work still gets this much after each pause."""


class Precedence:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._questions = 0
        self._turn_ends = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._changed:
            self._questions += 1
        try:
            yield
        finally:
            with self._changed:
                self._questions -= 1
                self._changed.notify_all()

    def giving_way(self, steps: Iterable[T]) -> Iterator[T]:
        for step in steps:
            if self._questions and time.monotonic() > self._turn_ends:
                with self._changed:
                    if not self._changed.wait_for(lambda: not self._questions, PAUSE_SECONDS_MAX):
                        self._turn_ends = time.monotonic() + TURN_SECONDS
            yield step
