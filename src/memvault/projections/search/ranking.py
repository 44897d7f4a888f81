"""From signals to an ordered list."""

from dataclasses import dataclass

import numpy as np

from memvault.domain.ids import IdKind, id_from_number
from memvault.projections.search.evidence import EmbedQuery, has_evidence
from memvault.projections.search.gate import Allowed
from memvault.projections.search.signals import NO_VECTOR, match_keywords, match_meaning
from memvault.projections.search.tables import Column
from memvault.projections.search.terms import TERMS_VERSION, query_terms
from memvault.projections.search.updates import find_updates

RANKER_VERSION = f"1.{TERMS_VERSION}"
"""Receipts name it. Raise it whenever the same ledger could give another order."""

MEANING_WEIGHT = 0.65
KEYWORD_WEIGHT = 0.35
KEYWORD_WEIGHT_WITHOUT_VECTOR = 0.8
KEYWORD_STRENGTH_MAX = 1.5
LITERAL_WEIGHT = 1.0
LENGTH_WEIGHT = 0.04
"""A message cut into many passages has many chances of matching by accident."""
SHARE_OF_BEST_MIN = 0.5
SCORE_ALWAYS_SERVED = 0.3
SCORE_DECIMALS = 5
ROWS_COMPARED = 30
WEAK_ROWS_NAMED = 3
UPDATE_MARGIN = 0.001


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
    """The memory that this one seems to update."""


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]
    unmentioned: tuple[str, ...] = ()
    """Words of the question that no allowed memory holds."""
    without_vector: int = 0
    too_weak: tuple[int, ...] = ()
    """The ledger positions of the nearest that were not near enough."""


def rank(allowed: Allowed, query: str, embed: EmbedQuery, limit: int) -> Ranking:
    terms = query_terms(query)
    if not allowed.count:
        return Ranking([], tuple(terms.words.values()))
    keywords = match_keywords(allowed, terms)
    cosine = match_meaning(allowed, embed(query))
    embedded = cosine != NO_VECTOR
    keyword_weight = np.where(embedded, np.float32(KEYWORD_WEIGHT), np.float32(KEYWORD_WEIGHT_WITHOUT_VECTOR))
    parts = {
        "meaning": MEANING_WEIGHT * np.maximum(cosine, 0),
        "keywords": keyword_weight * np.minimum(keywords.strength, KEYWORD_STRENGTH_MAX),
        "exact": LITERAL_WEIGHT * keywords.literals,
    }
    match = np.where(allowed.mask, sum(parts.values()), 0)
    parts["length"] = -LENGTH_WEIGHT * np.log(allowed.corpus.rows.message_parts, dtype=np.float32)
    score = (match + parts["length"]).round(SCORE_DECIMALS)
    unmentioned = tuple(word for term, word in terms.words.items() if not len(keywords.holders[term]))
    without_vector = int(np.count_nonzero(allowed.mask & ~embedded))
    nearest = _best_rows(allowed, match > 0, score, ROWS_COMPARED)
    if not has_evidence(allowed, keywords, cosine, unmentioned, embed):
        return Ranking(
            [], unmentioned, without_vector, tuple(map(allowed.entry_position, nearest[:WEAK_ROWS_NAMED]))
        )
    updates = find_updates(allowed, nearest, keywords)
    worth_serving = match >= min(SHARE_OF_BEST_MIN * float(match.max()), SCORE_ALWAYS_SERVED)
    parts["update"] = _lifts(score, updates)
    score = (score + parts["update"]).round(SCORE_DECIMALS)
    updated_by = {new: old for old, new in updates.items()}
    hits = [
        Hit(
            memory=memory_id(allowed, row),
            position=allowed.entry_position(row),
            score=_rounded(score[row]),
            parts={name: _rounded(part[row]) for name, part in parts.items()},
            signals={"bm25": _rounded(keywords.strength[row]), "coverage": _rounded(keywords.coverage[row])}
            | ({"cosine": _rounded(cosine[row])} if embedded[row] else {}),
            matched=tuple(word for term, word in terms.words.items() if keywords.holds(row, term)),
            updates=memory_id(allowed, updated_by[row]) if row in updated_by else None,
        )
        for row in _best_rows(allowed, worth_serving | (parts["update"] > 0), score, limit)
    ]
    weak = [row for row in nearest if not worth_serving[row] and row not in updated_by][:WEAK_ROWS_NAMED]
    return Ranking(hits, unmentioned, without_vector, tuple(map(allowed.entry_position, weak)))


def memory_id(allowed: Allowed, row: int) -> str:
    return id_from_number(IdKind.MEMORY, int(allowed.corpus.memories.memory[allowed.version[row]]))


def _lifts(score: Column, updates: dict[int, int]) -> Column:
    """What puts each later passage just above the one that it seems to update."""
    lifts = np.zeros_like(score)
    for _ in updates:  # An update can itself be updated.
        for old, new in updates.items():
            lifts[new] = max(lifts[new], score[old] + lifts[old] - score[new] + UPDATE_MARGIN)
    return lifts


def _best_rows(allowed: Allowed, eligible: Column, score: Column, limit: int) -> list[int]:
    rows = np.flatnonzero(eligible)
    if len(rows) > limit:
        rows = rows[score[rows] >= np.partition(score[rows], -limit)[-limit]]
    ids = allowed.corpus.memories.memory[allowed.version[rows]]
    return [int(row) for row in rows[np.lexsort((ids, -score[rows]))][:limit]]


def _rounded(value: float) -> float:
    return round(float(value), SCORE_DECIMALS) or 0.0
