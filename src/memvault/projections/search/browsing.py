"""Choosing memories by their columns, with no ranking."""

import numpy as np

from memvault.domain.clock import NEVER
from memvault.domain.ids import id_number
from memvault.projections.search.corpus import Corpus
from memvault.projections.search.gate import Allowed
from memvault.projections.search.tables import Column
from memvault.projections.search.terms import query_terms


def newest_first(allowed: Allowed, *, unserved: bool, words: str | None, source_id: str | None) -> Column:
    """The ledger positions of what is allowed; or, for the owner alone, of all that is not."""
    corpus = allowed.corpus
    memories = corpus.memories
    chosen = np.zeros(len(memories), bool)
    chosen[allowed.version[allowed.mask]] = True
    if unserved:
        chosen = ~chosen & (memories.position <= allowed.position) & (allowed.position < corpus.memory_until)
    if source_id:
        chosen &= memories.source == np.uint64(id_number(source_id))
    if words and chosen.any():
        chosen &= _holding_all(corpus, words)[corpus.memory_row]
    positions: Column = memories.position[chosen][::-1]
    return positions


def _holding_all(corpus: Corpus, words: str) -> Column:
    terms, held = query_terms(words).words, np.zeros(len(corpus.rows), np.int32)
    for term in terms:
        held[corpus.rows_holding(term)[0]] += 1
    holding: Column = held == (len(terms) or NEVER)
    return holding
