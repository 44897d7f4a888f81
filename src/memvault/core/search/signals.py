"""What the ranker goes by, for the rows that the gate allows.

That is how well each matches a question by its words and by its meaning, whether any of them is evidence at
all, and which rows lie near another: in its conversation, or by their vectors.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numkong
import numpy as np

from memvault.core.search.gate import Allowed
from memvault.core.search.segment import Column, Trait, inverse_norm
from memvault.domain.exchange import COSINE_MIN
from memvault.text.terms import QueryTerms

BM25_SATURATION = 1.2
BM25_LENGTH_WEIGHT = 0.75
NO_VECTOR = -1.0

EmbedQuery = Callable[[str], bytes | None]

COVERAGE_ENOUGH = 0.9
COVERAGE_ENOUGH_WITHOUT_VECTOR = 0.35
COVERAGE_WEIGHT = 0.2
CHANCE_AMONG_FEW = 0.25
CHANCE_PER_TENFOLD = 0.06
CHANCE_MAX = 0.48
BEYOND_DOUBT = 0.6
UNMENTIONED_COSINE_MIN = 0.17

BLOCKS_FOR_EACH_LEADER = 4
REACH_ROWS = 24
"""Far enough to get past a long message, or a few turns of another session that ran meanwhile."""
NEIGHBOURS_MAX = 8
_NOT_COMPARED = Trait.CLAIM | Trait.BY_ASSISTANT | Trait.FRONT_MATTER


@dataclass(frozen=True)
class KeywordMatch:
    """For every row, how well it holds the terms of a question."""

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


def has_evidence(
    allowed: Allowed, keywords: KeywordMatch, cosine: Column, unmentioned: Sequence[str], embed: EmbedQuery
) -> bool:
    """Whether anything bears on a question. Some row is always nearest; that alone is no answer."""
    coverage = keywords.coverage
    if keywords.literals.any() or coverage.max() >= COVERAGE_ENOUGH:
        return True
    if coverage.max(where=cosine == NO_VECTOR, initial=0) >= COVERAGE_ENOUGH_WITHOUT_VECTOR:
        return True
    closeness = np.where(allowed.mask, cosine + COVERAGE_WEIGHT * coverage, NO_VECTOR)
    close = closeness >= _chance(allowed.count)
    if not close.any():
        return False
    mostly_unmentioned = 2 * len(unmentioned) >= len(keywords.holders)
    if not mostly_unmentioned or closeness.max() >= BEYOND_DOUBT or not coverage[close].all():
        return True
    # "Violin tuning" is close to "tuning the autoscaler" through one word. The others must be near too.
    return bool(match_meaning(allowed, embed(" ".join(unmentioned)))[close].max() >= UNMENTIONED_COSINE_MIN)


def _chance(rows: int) -> float:
    """The more rows there are, the closer the nearest comes to an unrelated question."""
    return min(CHANCE_AMONG_FEW + CHANCE_PER_TENFOLD * math.log10(rows), CHANCE_MAX)


def leading_rows(allowed: Allowed, score: Column, count: int) -> Column:
    """In row order. Rows that the gate refused must have no score above minus infinity."""
    blocks = min(len(score), count * BLOCKS_FOR_EACH_LEADER)
    peaks = score[: len(score) - len(score) % blocks].reshape(-1, blocks).max(axis=0)
    # That many blocks each hold a row as good as this, so no worse row need be looked at.
    floor = np.partition(peaks, -count)[-count] if len(peaks) >= count else -np.inf
    rows = np.flatnonzero(score >= floor if floor > -np.inf else score > floor)
    if len(rows) > count:
        rows = rows[score[rows] >= np.partition(score[rows], -count)[-count]]
    return np.sort(rows[best_first(allowed, rows, score[rows])[:count]])


def best_first(allowed: Allowed, rows: Column, score: Column) -> Column:
    """Indexes into `rows`. Ties break by id."""
    return np.lexsort((allowed.corpus.memories.memory[allowed.version[rows]], -score))


class Turns:
    """The conversation around some rows. Only what the gate allows is anyone's neighbour."""

    def __init__(self, allowed: Allowed, around: Column) -> None:
        table, listed = allowed.corpus.rows, allowed.passed.in_order
        places = listed.searchsorted(around)[:, None] + np.arange(-REACH_ROWS, REACH_ROWS + 1)
        near = listed[places.clip(0, len(listed) - 1)]
        rows = np.unique(near[table.session[near] == table.session[around, None]])
        self.rows = rows[np.argsort(table.session[rows], kind="stable")]
        """By session, in the order in which they were said."""
        session, message = table.session[self.rows], table.message[self.rows]
        new_session = np.append(True, session[1:] != session[:-1])
        new_turn = new_session | np.append(True, message[1:] != message[:-1])
        self._turn_starts, self._session_starts = np.flatnonzero(new_turn), np.flatnonzero(new_session)
        self._turn, self._session = np.cumsum(new_turn) - 1, np.cumsum(new_session) - 1
        self._session_of_turn = self._session[self._turn_starts]

    def best_nearby(self, values: Column, *distances: int) -> Column:
        """For each row, the highest value in the turns that many away, within its session; or 0."""
        by_turn = np.maximum.reduceat(values, self._turn_starts)
        best = np.zeros_like(by_turn)
        for distance in distances:
            other = np.arange(len(by_turn)) + distance
            inside = other.clip(0, len(by_turn) - 1)
            exists = (other == inside) & (self._session_of_turn[inside] == self._session_of_turn)
            best = np.maximum(best, by_turn[inside] * exists)
        nearby: Column = best[self._turn]
        return nearby

    def best_in_session(self, values: Column) -> Column:
        best: Column = np.maximum.reduceat(values, self._session_starts)[self._session]
        return best


def neighbours(allowed: Allowed, wording: int) -> Iterator[int]:
    """Ledger positions, nearest first: what its speaker said in other messages, or other documents hold.

    Only those that were recorded before it. One that came later does its own comparing.
    """
    rows, sources = allowed.corpus.rows, allowed.corpus.memories.source
    own = int(rows.position.searchsorted(wording))
    if own not in range(1, len(rows)) or not allowed.mask[own] or rows.have(_NOT_COMPARED, own):
        return
    (vector,) = first_vectors(allowed, np.array([own]))
    if not vector.any():
        return
    query = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
    cosine = match_meaning(allowed, query)[:own]
    near = np.flatnonzero(allowed.mask[:own] & (cosine >= COSINE_MIN))
    is_elsewhere = sources[allowed.version[near]] != sources[allowed.version[own]]
    near = near[
        (is_elsewhere | (rows.message[near] != rows.message[own]))
        & (rows.speaker[near] == rows.speaker[own])
        & ~rows.have(_NOT_COMPARED, near)
    ]
    yield from map(allowed.entry_position, near[np.argsort(-cosine[near], kind="stable")[:NEIGHBOURS_MAX]])
