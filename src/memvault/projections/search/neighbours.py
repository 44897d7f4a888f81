"""The passages that lie nearest to one, by the vectors that the index has anyway."""

from collections.abc import Iterator

import numpy as np

from memvault.domain.replacing import COSINE_MIN
from memvault.projections.search.gate import Allowed
from memvault.projections.search.signals import first_vectors, match_meaning
from memvault.projections.search.tables import Trait

NEIGHBOURS_MAX = 8
_NOT_COMPARED = Trait.CLAIM | Trait.BY_ASSISTANT | Trait.FRONT_MATTER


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
