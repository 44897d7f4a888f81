"""How well each allowed row matches a question: by its words, and by its meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numkong
import numpy as np

from memvault.projections.search.gate import Allowed
from memvault.projections.search.segment import inverse_norm
from memvault.projections.search.tables import Column
from memvault.projections.search.terms import QueryTerms

BM25_SATURATION = 1.2
BM25_LENGTH_WEIGHT = 0.75
NO_VECTOR = -1.0


@dataclass(frozen=True)
class KeywordMatch:
    strength: Column
    """BM25, scaled so that holding each term once at average length gives 1."""
    coverage: Column
    """The share of the question's terms that the row holds, weighted by their rarity."""
    literals: Column
    """The share of the question's paths and identifiers that the row holds."""
    holders: dict[int, Column]

    def holds(self, row: int, term: int) -> bool:
        rows = self.holders[term]
        index = rows.searchsorted(row)
        return bool(index < len(rows) and rows[index] == row)


def match_keywords(allowed: Allowed, query: QueryTerms) -> KeywordMatch:
    words, total = allowed.corpus.rows.words, allowed.count
    average_words = max(1.0, int(words.sum(where=allowed.mask, dtype=np.int64)) / total)
    strength, coverage, literals = np.zeros((3, len(words)), np.float32)
    holders, rarity_sum = {}, 0.0
    for term in query.words:
        rows, counts = allowed.corpus.rows_holding(term)
        kept = allowed.mask[rows]
        rows, counts = rows[kept], counts[kept].astype(np.float32)
        rarity = math.log(1 + (total - len(rows) + 0.5) / (len(rows) + 0.5))
        damping = BM25_SATURATION * (1 + BM25_LENGTH_WEIGHT * (words[rows] / average_words - 1))
        strength[rows] += rarity * counts * (BM25_SATURATION + 1) / (counts + damping)
        coverage[rows] += rarity
        holders[term] = rows
        rarity_sum += rarity
    for literal in query.literals:
        rows, held = np.unique(np.concatenate([holders[term] for term in literal]), return_counts=True)
        literals[rows[held == len(literal)]] += 1 / len(query.literals)
    scale = np.float32(1 / rarity_sum if rarity_sum else 0)
    return KeywordMatch(strength * scale, coverage * scale, literals, holders)


def match_meaning(allowed: Allowed, query_vector: bytes | None) -> Column:
    """The best cosine among each row's windows, or `NO_VECTOR`."""
    corpus = allowed.corpus
    cosine = np.full(len(corpus.rows), NO_VECTOR, np.float32)
    known = int(corpus.windows.position.searchsorted(allowed.position, side="right"))
    if query_vector is None or not known:
        return cosine
    query = np.frombuffer(query_vector, np.int8)
    matrices = (segment.vectors for segment in corpus.segments if len(segment.vectors))
    dots = np.concatenate([np.asarray(numkong.cdist(query[None], matrix, "dot"))[0] for matrix in matrices])
    scaled = (
        dots[:known].astype(np.float32)
        * corpus.windows.inverse_norm[:known]
        * np.float32(inverse_norm(query))
    )
    np.maximum.at(cosine, corpus.window_row[:known], scaled)
    return cosine


def first_vectors(allowed: Allowed, rows: Sequence[int]) -> Column:
    """Each row's first vector at unit length, or zeros where it has none."""
    corpus = allowed.corpus
    known = int(corpus.windows.position.searchsorted(allowed.position, side="right"))
    matrices = [segment.vectors for segment in corpus.segments if len(segment.vectors)]
    starts = np.cumsum([0, *map(len, matrices)])
    vectors = np.zeros((len(rows), matrices[0].shape[1] if matrices else 1))
    index_of = {row: index for index, row in enumerate(rows)}
    for window in np.flatnonzero(np.isin(corpus.window_row[:known], rows))[::-1]:
        matrix = starts.searchsorted(window, side="right") - 1
        vector = matrices[matrix][window - starts[matrix]]
        vectors[index_of[corpus.window_row[window]]] = vector * corpus.windows.inverse_norm[window]
    return vectors
