"""Which engines a question is for, going by its wording alone.

Asking the engines beside the local index. They work while it ranks.

One engine's threads, and whether it is worth waiting for.

Merging what other engines propose into the local ranking, whose hits keep their order and scores.

The engines' own scores cannot be compared, so each kind of engine has its places instead: working memory
leads, the graph takes turns with the local hits, and Hindsight comes last.
"""

import logging
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from memvault.core.memory.views import Viewer
from memvault.core.recall.api import EngineOutcome, EngineReport
from memvault.core.recall.engine import RecallEngine
from memvault.core.search.ranking import SCORE_DECIMALS, Hit, Ranking
from memvault.core.vault.registry import features
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Effort, Engine
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.query import Proposal, Select
from memvault.errors import MemvaultError, whereabouts
from memvault.text.terms import query_terms

ROUTED_CHARS_MAX = 400
"""A longer text is a pasted document, and holds every cue by chance."""

_SESSION_CUE = re.compile(
    r"""\b(?:(?:this|current|last|previous)\ (?:session|conversation|chat) | just\ now
      | a\ (?:moment|minute)\ ago | (?:I|we|you)(?:['’]ve|\ have)?\ just | (?:leave|left)\ off | so\ far
      | cette\ session | à\ l['’]instant)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CHAIN_CUE = re.compile(
    r"""\w['’]s\b(?<!what.s)(?<!where.s)(?<!who.s)(?<!\bit.s)(?<!let.s)
      | \w,?\ (?:that|which|who|whom|whose|where|of|behind|qui|dont)\ \w
      | \bthe\ \w+\ (?:\w+ed|built|led|made|run|written)\ (?:by|at|in|to)\b
      | \b(?:relat|connect|link|depend|between|through|via\b|entre\b|lié)""",
    re.IGNORECASE | re.VERBOSE,
)

THREADS = 8
PROBE_EVERY_SECONDS = 1

logger = logging.getLogger(__name__)

Answers = Callable[[], dict[Engine, Sequence[str]]]
"""Waits for the ids that each engine proposes, best first."""

SHARE_OF_PLACES = {Engine.WORKING: 0.5, Engine.GRAPH: 0.5, Engine.HINDSIGHT: 0.2}
"""The most that each may take from the local hits. Places that those leave empty are free."""
SCORE_WITHOUT_NEIGHBOUR = 0.3
SCORE_STEP = 10.0**-SCORE_DECIMALS


def engines_for(
    question: str, effort: Effort, *, in_session: bool, has_hindsight: bool
) -> tuple[Engine, ...]:
    wording = question if len(question) <= ROUTED_CHARS_MAX else ""
    chosen = {
        Engine.WORKING: in_session or asks_about_session(wording),
        Engine.LOCAL: True,
        Engine.GRAPH: effort is Effort.DEEP or _CHAIN_CUE.search(wording),
        Engine.HINDSIGHT: effort is Effort.DEEP and has_hindsight,
    }
    return tuple(engine for engine, is_chosen in chosen.items() if is_chosen)


def asks_about_session(question: str) -> bool:
    return _SESSION_CUE.search(question) is not None


def without_session_cues(question: str) -> str:
    return _SESSION_CUE.sub(" ", question)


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


@dataclass
class Fusion:
    select: Select
    ranking: Ranking
    proposed: Mapping[Engine, Sequence[Entry[Memory]]]
    placed_by: dict[str, Engine] = field(default_factory=dict)
    """For each memory that another engine gave its place."""

    def hits(self) -> list[Hit]:
        local = self.ranking.hits if Engine.LOCAL in self.select.engines else []
        entries = {entry.subject: entry for entry in chain(*self.proposed.values())}
        if not entries:
            return local
        hits = {hit.memory: hit for hit in local}
        fused: list[Hit] = []
        for memory in self._order(list(hits)):
            if memory in self.placed_by:
                score = round(self._score_after(fused, local), SCORE_DECIMALS)
                parts = {self.placed_by[memory].value: score}
                hits[memory] = Hit(memory, entries[memory].position, score, parts, {}, ())
            fused.append(hits[memory])
        return fused

    def _order(self, local: list[str]) -> list[str]:
        limit = self.select.limit
        leading = self._take(Engine.WORKING, apart_from=[], rivals=len(local))
        own = [memory for memory in local if memory not in leading][: limit - len(leading)]
        linked = self._take(Engine.GRAPH, apart_from=own, rivals=len(own))
        trailing = self._take(Engine.HINDSIGHT, apart_from=own, rivals=len(own))
        kept = self._surest(own, limit - len(self.placed_by))
        turns = (memory for pair in zip_longest(kept, linked) for memory in pair if memory)
        return list(dict.fromkeys((*leading, *turns, *trailing, *local)))

    def _take(self, engine: Engine, apart_from: Sequence[str], rivals: int) -> list[str]:
        proposed = (entry.subject for entry in self.proposed.get(engine, ()))
        new = [memory for memory in proposed if memory not in apart_from and memory not in self.placed_by]
        if not new or not self._has_something_to_add(engine):
            return []
        left = self.select.limit - len(self.placed_by)
        share = min(int(SHARE_OF_PLACES[engine] * self.select.limit), left - 1)  # The best local hit stays.
        taken = new[: max(share, left - rivals, 0)]
        self.placed_by |= dict.fromkeys(taken, engine)
        return taken

    def _has_something_to_add(self, engine: Engine) -> bool:
        hits = self.ranking.hits
        if engine is Engine.HINDSIGHT:
            return bool(hits)  # It returns something for any question, so that alone is no evidence.
        if engine is Engine.WORKING or Engine.LOCAL not in self.select.engines:
            return True
        words = len(query_terms(self.select.text or "").words)
        if hits:
            return len(hits[0].matched) < words  # What one memory answers needs no chain of them.
        return 2 * len(self.ranking.unmentioned) < words  # Or else it names an entity only in passing.

    def _surest(self, local: list[str], count: int) -> list[str]:
        """The best hit and those that another engine agrees on are the last to lose their places."""
        agreed = {*local[:1], *(entry.subject for entry in chain(*self.proposed.values()))}
        kept = sorted(local, key=lambda memory: memory not in agreed)[:count]
        return [memory for memory in local if memory in kept]

    def _score_after(self, before: Sequence[Hit], local: Sequence[Hit]) -> float:
        """Results are ordered by score, so a memory gets the one that holds it in its place."""
        if before:
            return before[-1].score - SCORE_STEP
        return (local[0].score if local else SCORE_WITHOUT_NEIGHBOUR) + SCORE_STEP * len(self.placed_by)
