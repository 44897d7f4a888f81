"""Asking the engines beside the local index. They work while it ranks.

One engine's threads, and whether it is worth waiting for.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from memvault.core.memory.views import Viewer
from memvault.core.recall.api import EngineOutcome, EngineReport
from memvault.core.recall.engine import RecallEngine
from memvault.core.vault.registry import features
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Engine
from memvault.domain.query import Proposal, Select
from memvault.errors import MemvaultError, whereabouts

THREADS = 8
PROBE_EVERY_SECONDS = 1

logger = logging.getLogger(__name__)

Answers = Callable[[], dict[Engine, Sequence[str]]]
"""Waits for the ids that each engine proposes, best first."""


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


@dataclass(frozen=True)
class Question:
    workspace: str
    viewer: Viewer
    select: Select


@dataclass
class Router:
    """For one request."""

    vault: OpenVault
    reports: list[EngineReport] = field(default_factory=list)

    def ask(self, selection: int, question: Question) -> Answers:
        text, engines = question.select.text, question.select.engines
        chosen = [engine for engine in Engine if text is not None and engine in engines]
        return partial(self._collect, {engine: self._start(engine, question) for engine in chosen})

    def _start(self, engine: Engine, question: Question) -> Callable[[], Answer]:
        if engine is Engine.LOCAL:
            return lambda: Answer(EngineOutcome.ANSWERED)  # It ranks in the caller's thread.
        vault, select = self.vault, question.select
        feature = next(f for f in features() if isinstance(f, RecallEngine) and f.engine is engine)
        if reason := feature.reason_to_skip(vault, select):
            return lambda: Answer(EngineOutcome.SKIPPED, detail=reason)
        search = feature.search(vault, question.viewer, question.workspace, select)
        return lanes_of(vault)[engine].start(search, feature.deadline_seconds(vault, select))

    def _collect(self, started: dict[Engine, Callable[[], Answer]]) -> dict[Engine, Sequence[str]]:
        answers = {engine: collect() for engine, collect in started.items()}
        self.reports += (
            EngineReport(engine=engine, outcome=answer.outcome, detail=answer.detail)
            for engine, answer in answers.items()
        )
        return {engine: answer.ids for engine, answer in answers.items() if answer.ids}


@dataclass
class Replay:
    """Stands in for the engines with what a receipt has pinned. The gate checks that again."""

    proposals: Sequence[Proposal] = ()

    def ask(self, selection: int, question: Question) -> Answers:
        return lambda: {each.engine: each.ids for each in self.proposals if each.selection == selection}


@per_vault
def lanes_of(vault: OpenVault) -> dict[Engine, Lane]:
    lanes = {engine: Lane(engine) for engine in Engine}
    for lane in lanes.values():
        vault.before_closing.callback(lane.close)
    return lanes
