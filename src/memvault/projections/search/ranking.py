"""From signals to an ordered list, and to silence when nothing bears on the question."""

from dataclasses import dataclass

import numpy as np

from memvault.domain.ids import IdKind, id_from_number
from memvault.projections.search.gate import Allowed
from memvault.projections.search.signals import NO_VECTOR, KeywordMatch, match_keywords, match_meaning
from memvault.projections.search.tables import Column
from memvault.projections.search.terms import query_terms

VERSION = 1

MEANING_WEIGHT = 0.65
KEYWORD_WEIGHT = 0.35
LITERAL_WEIGHT = 1.0
EVIDENCE_MIN = 0.36
"""The best score must reach this for the question to be answered at all."""
COVERAGE_ENOUGH = 0.9
COVERAGE_ENOUGH_WITHOUT_VECTOR = 0.35
SHARE_OF_BEST_MIN = 0.5
SCORE_DECIMALS = 5


@dataclass(frozen=True)
class Hit:
    memory: str
    position: int
    score: float
    parts: dict[str, float]
    """What each signal added to the score."""
    signals: dict[str, float]
    matched: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]
    unmentioned: tuple[str, ...] = ()
    """Words of the question that no allowed memory holds."""
    without_vector: int = 0


def rank(allowed: Allowed, query: str, query_vector: bytes | None, limit: int) -> Ranking:
    terms = query_terms(query)
    if not allowed.count:
        return Ranking([], tuple(terms.words.values()))
    keywords = match_keywords(allowed, terms)
    cosine = match_meaning(allowed, query_vector)
    embedded = cosine != NO_VECTOR
    parts = {
        "meaning": MEANING_WEIGHT * np.maximum(cosine, 0),
        # Words carry the whole score of a row that has no vector yet, or it could never compete.
        "keywords": np.where(embedded, KEYWORD_WEIGHT, np.float32(0.8)) * np.minimum(keywords.strength, 1.5),
        "exact": LITERAL_WEIGHT * keywords.literals,
    }
    score = np.where(allowed.mask, sum(parts.values()), 0).round(SCORE_DECIMALS)
    rows = _best_rows(allowed, score, limit) if _has_evidence(score, keywords, embedded) else []
    versions = allowed.corpus.memories
    hits = [
        Hit(
            memory=id_from_number(IdKind.MEMORY, int(versions.memory[allowed.version[row]])),
            position=int(versions.position[allowed.version[row]]),
            score=_rounded(score[row]),
            parts={name: _rounded(part[row]) for name, part in parts.items()},
            signals={"bm25": _rounded(keywords.strength[row]), "coverage": _rounded(keywords.coverage[row])}
            | ({"cosine": _rounded(cosine[row])} if embedded[row] else {}),
            matched=tuple(word for term, word in terms.words.items() if _holds(keywords.holders[term], row)),
        )
        for row in rows
    ]
    unmentioned = tuple(word for term, word in terms.words.items() if not len(keywords.holders[term]))
    return Ranking(hits, unmentioned, int(np.count_nonzero(allowed.mask & ~embedded)))


def _has_evidence(score: Column, keywords: KeywordMatch, embedded: Column) -> bool:
    return bool(
        score.max() >= EVIDENCE_MIN
        or keywords.coverage.max() >= COVERAGE_ENOUGH
        or keywords.coverage.max(where=~embedded, initial=0) >= COVERAGE_ENOUGH_WITHOUT_VECTOR
    )


def _best_rows(allowed: Allowed, score: Column, limit: int) -> list[int]:
    floor = SHARE_OF_BEST_MIN * min(float(score.max()), 2 * EVIDENCE_MIN)
    rows = np.flatnonzero(score >= floor)
    if len(rows) > limit:
        rows = rows[score[rows] >= np.partition(score[rows], -limit)[-limit]]
    ids = allowed.corpus.memories.memory[allowed.version[rows]]
    return [int(row) for row in rows[np.lexsort((ids, -score[rows]))][:limit]]


def _holds(sorted_rows: Column, row: int) -> bool:
    index = sorted_rows.searchsorted(row)
    return bool(index < len(sorted_rows) and sorted_rows[index] == row)


def _rounded(value: float) -> float:
    return round(float(value), SCORE_DECIMALS)
