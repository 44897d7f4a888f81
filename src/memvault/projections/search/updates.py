"""Passages that seem to update earlier ones. With no model to judge, the later one only ranks higher."""

from collections.abc import Iterator, Sequence

import numpy as np

from memvault.projections.search.gate import Allowed
from memvault.projections.search.signals import NO_VECTOR, KeywordMatch, first_vectors, match_meaning
from memvault.projections.search.tables import Column

ANNOUNCED_COSINE_MIN = 0.5
RESTATED_COSINE_MIN = 0.85
LEADERS = 3
PROPOSALS_MAX = 200


def find_updates(allowed: Allowed, ranked: Sequence[int], keywords: KeywordMatch) -> dict[int, int]:
    """For each of the first few rows that has one among `ranked`, the row that seems to update it."""
    rows = np.array(ranked, np.int64)
    vectors = first_vectors(allowed, ranked)
    updates = {}
    for index, old in enumerate(ranked[:LEADERS]):
        later = _may_update(allowed, old, rows, vectors @ vectors[index])
        announces = allowed.corpus.rows.announces_change[rows]
        as_apt = (keywords.literals[rows] >= keywords.literals[old]) & (
            announces | (keywords.coverage[rows] >= keywords.coverage[old])
        )
        if (later & as_apt).any():
            updates[old] = int(rows[np.argmax(later & as_apt)])
    return updates


def announced_updates(allowed: Allowed) -> Iterator[tuple[int, int, float]]:
    """For the newest passages that announce a change: the nearest earlier one, itself, their cosine."""
    everything = np.flatnonzero(allowed.mask)
    announcing = everything[allowed.corpus.rows.announces_change[everything]][-PROPOSALS_MAX:].tolist()
    for new, vector in zip(announcing, first_vectors(allowed, announcing), strict=True):
        if not vector.any():
            continue
        query = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
        cosine = match_meaning(allowed, query)[everything]
        cosine[~_may_update(allowed, everything, new, cosine)] = NO_VECTOR
        if cosine.max() != NO_VECTOR:
            yield int(everything[cosine.argmax()]), new, float(cosine.max())


def _may_update(allowed: Allowed, old: int | Column, new: int | Column, cosine: Column) -> Column:
    rows, versions = allowed.corpus.rows, allowed.corpus.memories
    old_version, new_version = allowed.version[old], allowed.version[new]
    old_time, new_time = versions.said_at[old_version], versions.said_at[new_version]
    # Within one undated document, nothing is later than anything else.
    elsewhere = (new_time == old_time) & (versions.source[old_version] != versions.source[new_version])
    in_order = (new_time > old_time) | (elsewhere & ~rows.announces_change[old])
    announced = rows.announces_change[new] & in_order & (cosine >= ANNOUNCED_COSINE_MIN)
    restated = (new_time > old_time) & (cosine >= RESTATED_COSINE_MIN)
    comparable = ~rows.is_claim[old] & ~rows.is_claim[new] & (rows.speaker[old] == rows.speaker[new])
    possible: Column = comparable & (announced | restated)
    return possible
