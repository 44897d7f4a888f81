"""How well each allowed row matches a question: by its words, and by its meaning."""

import math
from dataclasses import dataclass
from functools import partial, reduce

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
    shares: dict[int, float]
    """Of each term, by its rarity. They add up to 1."""

    def held_by(self, rows: Column, term: int) -> Column:
        holders = self.holders[term]
        if not len(holders):
            return np.zeros(len(rows), bool)
        held: Column = holders[holders.searchsorted(rows).clip(max=len(holders) - 1)] == rows
        return held


def match_keywords(allowed: Allowed, query: QueryTerms) -> KeywordMatch:
    words, total = allowed.corpus.rows.words, allowed.count
    postings = {term: allowed.corpus.rows_holding(term) for term in query.words}
    if total < len(words):
        postings = {
            term: (r[kept := allowed.mask[r]], counts[kept]) for term, (r, counts) in postings.items()
        }
    holders = {term: rows for term, (rows, _) in postings.items()}
    rarities = {term: math.log(1 + (total - len(r) + 0.5) / (len(r) + 0.5)) for term, r in holders.items()}
    shares = {term: rarity / sum(rarities.values()) for term, rarity in rarities.items()}
    strength, coverage, literals = np.zeros((3, len(words)), np.float32)
    for term, (rows, counts) in postings.items():
        length = words[rows].astype(np.float32) / allowed.passed.average_words
        damping = BM25_SATURATION * (1 + BM25_LENGTH_WEIGHT * (length - 1))
        strength[rows] += (
            shares[term] * (BM25_SATURATION + 1) * counts.astype(np.float32) / (counts + damping)
        )
        coverage[rows] += shares[term]
    for literal in query.literals:
        rows = reduce(partial(np.intersect1d, assume_unique=True), (holders[term] for term in literal))
        literals[rows] += 1 / len(query.literals)
    return KeywordMatch(strength, coverage, literals, holders, shares)


def match_meaning(allowed: Allowed, query_vector: bytes | None) -> Column:
    """The best cosine among each row's windows, or `NO_VECTOR`."""
    corpus, known = allowed.corpus, _known_windows(allowed)
    cosine = np.full(len(corpus.rows), NO_VECTOR, np.float32)
    if query_vector is None or not known:
        return cosine
    query = np.frombuffer(query_vector, np.int8)
    products = [np.asarray(numkong.cdist(query[None], matrix, "dot"))[0] for matrix in corpus.matrices]
    scaled = np.concatenate(products, dtype=np.float32)[:known]
    scaled *= corpus.windows.inverse_norm[:known]
    scaled *= inverse_norm(query)
    np.maximum.at(cosine, corpus.window_row[:known], scaled)
    return cosine


def meaning_of(allowed: Allowed, rows: Column, query_vector: bytes | None) -> Column:
    """As `match_meaning`, for a few rows."""
    cosine = np.full(len(rows), NO_VECTOR, np.float32)
    windows, owners = _windows_of(allowed, rows)
    if query_vector is not None and len(windows):
        query = np.frombuffer(query_vector, np.int8)
        # Summed row by row: a matrix product's rounding depends on how many rows it is given.
        products = np.einsum("ij,j->i", allowed.corpus.vectors_of(windows), query.astype(np.float32))
        np.maximum.at(cosine, owners, products * inverse_norm(query))
    return cosine


def first_vectors(allowed: Allowed, rows: Column) -> Column:
    """Each row's first vector at unit length, or zeros where it has none."""
    windows, owners = _windows_of(allowed, rows)
    embedded, firsts = np.unique(owners, return_index=True)
    found = allowed.corpus.vectors_of(windows[firsts])
    vectors = np.zeros((len(rows), found.shape[1]))
    vectors[embedded] = found
    return vectors


def _known_windows(allowed: Allowed) -> int:
    return int(allowed.corpus.windows.position.searchsorted(allowed.position, side="right"))


def _windows_of(allowed: Allowed, rows: Column) -> tuple[Column, Column]:
    windows, owners = allowed.corpus.windows_of(rows)
    known = windows < _known_windows(allowed)
    return windows[known], owners[known]
