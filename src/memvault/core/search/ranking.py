"""From signals to an ordered list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from memvault.core.search.gate import Allowed
from memvault.core.search.scoring import ASSISTANT_WEIGHT, Parts, Question, Scoring, best_first
from memvault.core.search.signals import NO_VECTOR, EmbedQuery, has_evidence, match_keywords, match_meaning
from memvault.core.search.tables import Column, Trait
from memvault.domain.ids import IdKind, id_from_number
from memvault.text.terms import TERMS_VERSION

RANKER_VERSION = f"4.{TERMS_VERSION}"
"""Receipts name it. Raise it whenever the same ledger could give another order."""

REPEAT_WEIGHT = 0.25
RERANKER_WEIGHT = 0.044
RERANKER_GAP_MAX = 6.0
RERANKED = 30
SHARE_OF_BEST_MIN = 0.4
SCORE_ALWAYS_SERVED = 0.3
SCORE_DECIMALS = 5
ROWS_COMPARED = 30
WEAK_ROWS_NAMED = 3

Rerank = Callable[[str, Sequence[int]], Sequence[float]]
"""How well the memory at each ledger position answers a question, as logits."""


@dataclass(frozen=True)
class Hit:
    memory: str
    position: int
    score: float
    parts: dict[str, float]
    """What each signal added to the score."""
    signals: dict[str, float]
    matched: tuple[str, ...]
    updates: str | None = None
    """The memory that this one is served in the place of, or before."""


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]
    unmentioned: tuple[str, ...] = ()
    """Words of the question that no allowed memory holds."""
    without_vector: int = 0
    too_weak: tuple[int, ...] = ()
    """The ledger positions of the nearest that were not near enough."""


def rank(
    allowed: Allowed,
    query: str,
    embed: EmbedQuery,
    limit: int,
    rerank: Rerank | None = None,
    lift: Callable[[str], float] | None = None,
) -> Ranking:
    question = Question.of(query, allowed)
    words = question.terms.words
    if not allowed.count:
        return Ranking([], tuple(words.values()))
    keywords, cosine = match_keywords(allowed, question.terms), match_meaning(allowed, embed(query))
    unmentioned = tuple(word for term, word in words.items() if not len(keywords.holders[term]))
    without_vector = int(np.count_nonzero(allowed.mask & (cosine == NO_VECTOR)))
    scoring = Scoring(allowed, question, keywords, cosine, embed)
    found = _Candidates(allowed, *scoring.candidates(limit))
    if not has_evidence(allowed, keywords, cosine, unmentioned, embed):
        return Ranking([], unmentioned, without_vector, found.positions(found.order[:WEAK_ROWS_NAMED]))
    merit = sum(part.clip(0) for part in found.parts.values()) + np.zeros(len(found.rows))
    worth_serving = merit >= min(SHARE_OF_BEST_MIN * merit.max(initial=0), SCORE_ALWAYS_SERVED)
    found.add("repeat", -REPEAT_WEIGHT * _is_repeat(found))
    if rerank:
        found.add("reranker", _reranked(found, question, rerank))
    if lift:  # After what is worth serving is settled.
        leaders, part = found.order[: max(limit, ROWS_COMPARED)], np.zeros(len(found.rows))
        part[leaders] = [lift(memory_id(allowed, row)) for row in found.rows[leaders]]
        found.add("usefulness", part * worth_serving)
    nearest = found.order[:ROWS_COMPARED]
    weak = nearest[~worth_serving[nearest]]
    served = found.order[worth_serving[found.order]][:limit]
    hits = _hits(found, scoring, served)
    return Ranking(hits, unmentioned, without_vector, found.positions(weak[:WEAK_ROWS_NAMED]))


def memory_id(allowed: Allowed, row: int) -> str:
    return id_from_number(IdKind.MEMORY, int(allowed.corpus.memories.memory[allowed.version[row]]))


class _Candidates:
    """Everything here is indexed as `rows` is."""

    def __init__(self, allowed: Allowed, rows: Column, parts: Parts) -> None:
        self.allowed = allowed
        self.rows = rows
        self.parts = parts
        self._add_up()

    def add(self, name: str, part: Column) -> None:
        self.parts[name] = part
        self._add_up()

    def positions(self, indexes: Column) -> tuple[int, ...]:
        return tuple(map(self.allowed.entry_position, self.rows[indexes]))

    def _add_up(self) -> None:
        self.score: Column = sum(self.parts.values(), np.zeros(len(self.rows))).round(SCORE_DECIMALS)
        self.order = best_first(self.allowed, self.rows, self.score)


def _is_repeat(found: _Candidates) -> Column:
    """Whether a better passage of the same message is among them."""
    table, rows = found.allowed.corpus.rows, found.rows[found.order]
    message = table.session[rows].astype(np.uint64) << np.uint64(32) | table.message[rows]
    is_repeat: Column = table.session[found.rows] != 0
    is_repeat[found.order[np.unique(message, return_index=True)[1]]] = False
    return is_repeat


def _reranked(found: _Candidates, question: Question, rerank: Rerank) -> Column:
    """What each loses against the reranker's favourite. Among poor answers, its order means little."""
    read = found.order[:RERANKED]
    logits = np.array(rerank(question.text, found.positions(read)))
    gaps = np.full(len(found.rows), RERANKER_GAP_MAX)
    gaps[read] = (logits.max(initial=-np.inf) - logits).clip(max=RERANKER_GAP_MAX)
    # It was trained on answers, and so favours an assistant's prose over what a person said.
    is_flattered = found.allowed.corpus.rows.have(Trait.BY_ASSISTANT, found.rows) & (
        not question.asks_the_assistant
    )
    part: Column = -RERANKER_WEIGHT * gaps - ASSISTANT_WEIGHT * is_flattered
    return part


def _hits(found: _Candidates, scoring: Scoring, served: Column) -> list[Hit]:
    allowed, keywords, rows = found.allowed, scoring.keywords, found.rows[served]
    held = {word: keywords.held_by(rows, term) for term, word in scoring.question.terms.words.items()}
    parts = {name: _rounded(part[served]) for name, part in found.parts.items()}
    signals = {"bm25": keywords.strength, "coverage": keywords.coverage, "cosine": scoring.cosine}
    measured, scores = (
        {name: _rounded(signal[rows]) for name, signal in signals.items()},
        _rounded(found.score[served]),
    )
    return [
        Hit(
            memory=memory_id(allowed, rows[place]),
            position=allowed.entry_position(rows[place]),
            score=scores[place],
            parts={name: part[place] for name, part in parts.items() if part[place]},
            signals={name: signal[place] for name, signal in measured.items() if signal[place] != NO_VECTOR},
            matched=tuple(word for word, holders in held.items() if holders[place]),
        )
        for place in range(len(served))
    ]


def _rounded(values: Column) -> list[float]:
    return [value or 0.0 for value in values.astype(float).round(SCORE_DECIMALS).tolist()]
