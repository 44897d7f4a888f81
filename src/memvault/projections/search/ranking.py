"""From signals to an ordered list."""

from dataclasses import dataclass

import numpy as np

from memvault.domain.ids import IdKind, id_from_number
from memvault.projections.search.evidence import EmbedQuery, has_evidence
from memvault.projections.search.gate import Allowed
from memvault.projections.search.signals import NO_VECTOR, match_keywords, match_meaning
from memvault.projections.search.tables import Column
from memvault.projections.search.terms import query_terms

VERSION = 1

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
    answerable = has_evidence(allowed, keywords, cosine, unmentioned, embed)
    versions = allowed.corpus.memories
    hits = [
        Hit(
            memory=id_from_number(IdKind.MEMORY, int(versions.memory[allowed.version[row]])),
            position=int(versions.position[allowed.version[row]]),
            score=_rounded(score[row]),
            parts={name: _rounded(part[row]) for name, part in parts.items()},
            signals={"bm25": _rounded(keywords.strength[row]), "coverage": _rounded(keywords.coverage[row])}
            | ({"cosine": _rounded(cosine[row])} if embedded[row] else {}),
            matched=tuple(word for term, word in terms.words.items() if keywords.holds(row, term)),
        )
        for row in (_best_rows(allowed, match, score, limit) if answerable else ())
    ]
    return Ranking(hits, unmentioned, int(np.count_nonzero(allowed.mask & ~embedded)))


def _best_rows(allowed: Allowed, match: Column, score: Column, limit: int) -> list[int]:
    rows = np.flatnonzero(match >= min(SHARE_OF_BEST_MIN * float(match.max()), SCORE_ALWAYS_SERVED))
    if len(rows) > limit:
        rows = rows[score[rows] >= np.partition(score[rows], -limit)[-limit]]
    ids = allowed.corpus.memories.memory[allowed.version[rows]]
    return [int(row) for row in rows[np.lexsort((ids, -score[rows]))][:limit]]


def _rounded(value: float) -> float:
    return round(float(value), SCORE_DECIMALS) or 0.0
