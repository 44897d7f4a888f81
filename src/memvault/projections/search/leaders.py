"""Finding the few best of many rows."""

import numpy as np

from memvault.projections.search.gate import Allowed
from memvault.projections.search.tables import Column

BLOCKS_FOR_EACH_LEADER = 4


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
