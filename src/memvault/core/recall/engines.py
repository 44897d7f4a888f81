"""The engines beside the local index: choosing them for a question, asking them, and merging what they say.

They work while the index ranks. Their own scores cannot be compared, so each kind of engine has its places
instead: working memory leads, the graph takes turns with the local hits, and Hindsight comes last. The local
hits keep their order and their scores.
"""

import logging
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from memvault.core.memory.views import Viewer
from memvault.core.recall.api import EngineOutcome
from memvault.core.recall.recall_engine import RecallEngine
from memvault.core.search.ranking import SCORE_DECIMALS, Hit, Ranking
from memvault.core.vault.registry import features
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Effort, Engine
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.query import Select
from memvault.errors import MemvaultError, whereabouts
from memvault.text.phrases import Phrases
from memvault.text.prose import folded
from memvault.text.terms import query_terms

ROUTED_CHARS_MAX = 400
"""A longer text is a pasted document, and holds every cue by chance."""

_SESSION_CUE = Phrases(r"""
    (?:this|current|last|previous) (?:session|conversation|chat) | just now | a (?:moment|minute) ago
  | (?:i|we|you)(?:'ve| have)? just | (?:leave|left) off | so far | cette session | a l'instant
""")
_CHAIN_CUE = re.compile(
    r"""\w['’]s\b(?<!what.s)(?<!where.s)(?<!who.s)(?<!\bit.s)(?<!let.s)
      | \w,?\ (?:that|which|who|whom|whose|where|of|behind|qui|dont)\ \w
      | \bthe\ \w+\ (?:\w+ed|built|led|made|run|written)\ (?:by|at|in|to)\b
      | \b(?:relat|connect|link|depend|between|through|via\b|entre\b|lié)""",
    re.IGNORECASE | re.VERBOSE,
)

THREADS = 8
PROBE_EVERY_SECONDS = 1

SHARE_OF_PLACES = {Engine.WORKING: 0.5, Engine.GRAPH: 0.5, Engine.HINDSIGHT: 0.2}
"""The most that each may take from the local hits. Places that those leave empty are free."""
SCORE_WITHOUT_NEIGHBOUR = 0.3
SCORE_STEP = 10.0**-SCORE_DECIMALS

logger = logging.getLogger(__name__)


def engines_for(
    question: str, effort: Effort, *, in_session: bool, has_hindsight: bool
) -> tuple[Engine, ...]:
    """Going by its wording alone."""
    wording = question if len(question) <= ROUTED_CHARS_MAX else ""
    chosen = {
        Engine.WORKING: in_session or asks_about_session(wording),
        Engine.LOCAL: True,
        Engine.GRAPH: effort is Effort.DEEP or _CHAIN_CUE.search(wording),
        Engine.HINDSIGHT: effort is Effort.DEEP and has_hindsight,
    }
    return tuple(engine for engine, is_chosen in chosen.items() if is_chosen)


def asks_about_session(question: str) -> bool:
    return _SESSION_CUE.are_in(folded(question))


def without_session_cues(question: str) -> str:
    return _SESSION_CUE.pattern.sub(" ", folded(question))


class EngineAnswer(NamedTuple):
    """How an engine fared, and the ids that it proposes, best first."""

    outcome: EngineOutcome
    ids: Sequence[str] = ()
    detail: str = ""


Collect = Callable[[], Mapping[Engine, EngineAnswer]]
"""Waits for the engines that were started, each until its deadline."""

_RESTING = EngineAnswer(EngineOutcome.RESTING, detail="it is not waited for until it has recovered")


class EngineThreads:
    """One engine's threads, and whether it is worth waiting for.

    After a miss, questions only probe the engine, one at a time, until it answers one in time.
    """

    def __init__(self, name: str) -> None:
        self.is_resting = False
        self._name = name
        self._pool = ThreadPoolExecutor(THREADS, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._probe: Future[EngineAnswer] | None = None
        self._next_probe_at = 0.0

    def start(self, propose: Callable[[], Sequence[str]], seconds: float) -> Callable[[], EngineAnswer]:
        """Returns what collects the answer, by the deadline."""
        now = time.monotonic()
        with self._lock:
            if not self.is_resting:
                future = self._pool.submit(self._run, propose, now + seconds)
                return partial(self._collect, future, now + seconds, seconds)
            if now >= self._next_probe_at and (self._probe is None or self._probe.done()):
                self._probe = self._pool.submit(self._run, propose, now + seconds)
                self._next_probe_at = now + PROBE_EVERY_SECONDS
        return lambda: _RESTING

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _collect(self, future: Future[EngineAnswer], deadline: float, seconds: float) -> EngineAnswer:
        if wait([future], max(0, deadline - time.monotonic())).done:
            return future.result()
        future.cancel()
        self.is_resting = True
        return EngineAnswer(EngineOutcome.LATE, detail=f"it took more than {seconds:g} s")

    def _run(self, propose: Callable[[], Sequence[str]], deadline: float) -> EngineAnswer:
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
            return EngineAnswer(EngineOutcome.ANSWERED, ids)
        self.is_resting = True
        return EngineAnswer(EngineOutcome.FAILED, detail=cause)


def ask_engines(vault: OpenVault, viewer: Viewer, workspace: str, select: Select) -> Collect:
    """Starts those that the select names."""

    def start(engine: Engine) -> Callable[[], EngineAnswer]:
        if engine is Engine.LOCAL:
            return lambda: EngineAnswer(EngineOutcome.ANSWERED)  # It ranks in the caller's thread.
        feature = next(f for f in features() if isinstance(f, RecallEngine) and f.engine is engine)
        if reason := feature.reason_to_skip(vault, select):
            return lambda: EngineAnswer(EngineOutcome.SKIPPED, detail=reason)
        search = feature.search(vault, viewer, workspace, select)
        return threads_of(vault)[engine].start(search, feature.deadline_seconds(vault, select))

    started = {
        engine: start(engine) for engine in Engine if select.text is not None and engine in select.engines
    }
    return lambda: {engine: collect() for engine, collect in started.items()}


@per_vault
def threads_of(vault: OpenVault) -> dict[Engine, EngineThreads]:
    threads = {engine: EngineThreads(engine) for engine in Engine}
    for each in threads.values():
        vault.before_closing.callback(each.close)
    return threads


def fuse(select: Select, ranking: Ranking, proposed: Mapping[Engine, Sequence[Entry[Memory]]]) -> list[Hit]:
    """The local hits and the proposed memories, in the order in which they get their places."""
    local = ranking.hits if Engine.LOCAL in select.engines else []
    entries = {entry.subject: entry for entry in chain(*proposed.values())}
    if not entries:
        return local
    offers = {
        engine: [entry.subject for entry in own]
        for engine, own in proposed.items()
        if _has_something_to_add(engine, select, ranking)
    }
    hits = {hit.memory: hit for hit in local}
    order, placed_by = _places(list(hits), offers, set(entries), select.limit)
    # Results are ordered by score, so a proposed memory gets the one that holds it in its place.
    top = (local[0].score if local else SCORE_WITHOUT_NEIGHBOUR) + SCORE_STEP * len(placed_by)
    fused: list[Hit] = []
    for memory in order:
        if engine := placed_by.get(memory):
            score = round(fused[-1].score - SCORE_STEP if fused else top, SCORE_DECIMALS)
            position = entries[memory].position
            hits[memory] = Hit(memory, position, score, {engine.value: score}, {}, (), engine=engine)
        fused.append(hits[memory])
    return fused


def _has_something_to_add(engine: Engine, select: Select, ranking: Ranking) -> bool:
    if engine is Engine.HINDSIGHT:
        return bool(ranking.hits)  # It returns something for any question, so that alone is no evidence.
    if engine is Engine.WORKING or Engine.LOCAL not in select.engines:
        return True
    words = len(query_terms(select.text or "").words)
    if ranking.hits:
        return len(ranking.hits[0].matched) < words  # What one memory answers needs no chain of them.
    return 2 * len(ranking.unmentioned) < words  # Or else it names an entity only in passing.


def _places(
    local: list[str], offers: Mapping[Engine, list[str]], agreed: set[str], limit: int
) -> tuple[list[str], dict[str, Engine]]:
    """Ids in order, and the engine of each that has its place from another than the local one."""
    placed_by: dict[str, Engine] = {}

    def take(engine: Engine, apart_from: Sequence[str], rivals: int) -> list[str]:
        new = [each for each in offers.get(engine, ()) if each not in apart_from and each not in placed_by]
        left = limit - len(placed_by)
        share = min(int(SHARE_OF_PLACES[engine] * limit), left - 1)  # The best local hit stays.
        taken = new[: max(share, left - rivals, 0)]
        placed_by.update(dict.fromkeys(taken, engine))
        return taken

    leading = take(Engine.WORKING, apart_from=[], rivals=len(local))
    own = [memory for memory in local if memory not in leading][: limit - len(leading)]
    linked = take(Engine.GRAPH, apart_from=own, rivals=len(own))
    trailing = take(Engine.HINDSIGHT, apart_from=own, rivals=len(own))
    # The best hit and those that another engine agrees on are the last to lose their places.
    surest = sorted(own, key=lambda memory: memory not in agreed and memory != own[0])
    kept = [memory for memory in own if memory in surest[: limit - len(placed_by)]]
    turns = (memory for pair in zip_longest(kept, linked) for memory in pair if memory)
    return list(dict.fromkeys((*leading, *turns, *trailing, *local))), placed_by
