"""One engine's threads, and whether it is worth waiting for."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import NamedTuple

from memvault.domain.errors import MemvaultError, whereabouts
from memvault.protocol.recall import EngineOutcome

THREADS = 8
PROBE_EVERY_SECONDS = 1

logger = logging.getLogger(__name__)


class Answer(NamedTuple):
    outcome: EngineOutcome
    ids: Sequence[str] = ()
    detail: str = ""


_RESTING = Answer(EngineOutcome.RESTING, detail="it is not waited for until it has recovered")


class Lane:
    """After a miss, questions only probe the engine, one at a time, until it answers one in time."""

    def __init__(self, name: str) -> None:
        self.is_resting = False
        self._name = name
        self._pool = ThreadPoolExecutor(THREADS, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._probe: Future[Answer] | None = None
        self._next_probe_at = 0.0

    def start(self, propose: Callable[[], Sequence[str]], seconds: float) -> Callable[[], Answer]:
        """Returns what collects the answer, by the deadline."""
        now = time.monotonic()
        with self._lock:
            if not self.is_resting:
                future = self._pool.submit(self._run, propose, now + seconds)
                return _Call(self, future, now + seconds, seconds).collect
            if now >= self._next_probe_at and (self._probe is None or self._probe.done()):
                self._probe = self._pool.submit(self._run, propose, now + seconds)
                self._next_probe_at = now + PROBE_EVERY_SECONDS
        return lambda: _RESTING

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _run(self, propose: Callable[[], Sequence[str]], deadline: float) -> Answer:
        try:
            ids = propose()
        except MemvaultError as error:
            cause = str(error).rstrip(".")
        except Exception as error:  # No engine may fail a recall. The message could quote the question.
            cause = whereabouts(error)
            logger.error("The engine %s failed with %s", self._name, cause)
        else:
            if time.monotonic() <= deadline:
                self.is_resting = False
            return Answer(EngineOutcome.ANSWERED, ids)
        self.is_resting = True
        return Answer(EngineOutcome.FAILED, detail=cause)


@dataclass
class _Call:
    lane: Lane
    future: Future[Answer]
    deadline: float
    seconds: float

    def collect(self) -> Answer:
        if wait([self.future], max(0, self.deadline - time.monotonic())).done:
            return self.future.result()
        self.future.cancel()
        self.lane.is_resting = True
        return Answer(EngineOutcome.LATE, detail=f"it took more than {self.seconds:g} s")
