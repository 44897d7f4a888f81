"""Questions go before background work: Python runs one thread at a time, and sharing slows them tenfold."""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

LINGER_SECONDS = 0.01
"""A reply has yet to be sent, and another question often follows."""
LATELY_SECONDS = 10
PAUSE_SECONDS_MAX = 2
TURN_SECONDS = 0.25
"""Under constant load, background work still gets this much after each pause."""


class Precedence:
    def __init__(self) -> None:
        self._askers: set[int] = set()
        self._lingers_until = -math.inf

    @property
    def was_taken_lately(self) -> bool:
        return time.monotonic() < self._lingers_until + LATELY_SECONDS

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._askers.add(threading.get_ident())
        try:
            yield
        finally:
            self._lingers_until = time.monotonic() + LINGER_SECONDS
            self._askers.discard(threading.get_ident())

    def giving_way(self, steps: Iterable[T]) -> Iterator[T]:
        turn_ends = 0.0
        for step in steps:
            if self._is_taken() and time.monotonic() > turn_ends:
                pause_ends = time.monotonic() + PAUSE_SECONDS_MAX
                while self._is_taken() and time.monotonic() < pause_ends:
                    time.sleep(LINGER_SECONDS)
                if self._is_taken():
                    turn_ends = time.monotonic() + TURN_SECONDS
            yield step

    def _is_taken(self) -> bool:
        return bool(self._askers) or time.monotonic() < self._lingers_until
