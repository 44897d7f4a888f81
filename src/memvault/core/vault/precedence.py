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
QUEUE_SECONDS_MAX = 0.2
"""After this a question goes out of turn, so that a slow one holds up no other."""


class Precedence:
    def __init__(self) -> None:
        self._askers: set[int] = set()
        self._lingers_until = -math.inf
        self._turn = threading.Lock()
        self._whose_turn: int | None = None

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

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Questions that interleave spend their time handing Python over, so they go one by one."""
        with self.taken():
            self._await_turn()
            try:
                yield
            finally:
                self._end_turn()

    @contextmanager
    def standing_aside(self) -> Iterator[None]:
        """A model runs outside Python, so the next question can have the turn meanwhile."""
        had_turn = self._end_turn()
        try:
            yield
        finally:
            if had_turn:
                self._await_turn()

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

    def _await_turn(self) -> None:
        if self._turn.acquire(timeout=QUEUE_SECONDS_MAX):
            self._whose_turn = threading.get_ident()

    def _end_turn(self) -> bool:
        if self._whose_turn != threading.get_ident():
            return False
        self._whose_turn = None
        self._turn.release()
        return True
