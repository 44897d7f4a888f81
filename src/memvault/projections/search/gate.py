"""The one gate: which memories a caller may be served. Nothing is ranked or counted before it."""

from dataclasses import dataclass

import numpy as np

from memvault.domain.clock import NEVER, to_micros
from memvault.domain.scope import Scope
from memvault.projections.search.corpus import Corpus
from memvault.projections.search.tables import Column


@dataclass(frozen=True)
class Allowed:
    corpus: Corpus
    position: int
    mask: Column
    """For each index row, whether it passed."""
    version: Column
    """For each row that passed, the version of its memory that did."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))


def allow(corpus: Corpus, scope: Scope) -> Allowed:
    memories, as_of = corpus.memories, to_micros(scope.as_of)
    passed = np.flatnonzero(
        (memories.position <= scope.position)
        & (scope.position < corpus.memory_until)
        & (memories.valid_from <= as_of)
        & (as_of < memories.valid_to)
        & _open_sources(corpus, scope)[corpus.memory_source]
    )
    version = np.full(len(corpus.rows), -1)
    version[corpus.memory_row[passed]] = passed
    return Allowed(corpus, scope.position, version >= 0, version)


def _open_sources(corpus: Corpus, scope: Scope) -> Column:
    sources = corpus.sources
    in_force = (sources.position <= scope.position) & (scope.position < corpus.source_until)
    present = in_force & (to_micros(scope.as_of) < sources.missing_since)
    # Permission goes by today's version, so that asking about the past reopens nothing.
    permitted = (corpus.source_until == NEVER) & (sources.sensitivity <= scope.contract.max_sensitivity.rank)
    return _by_source(corpus, present) & _by_source(corpus, permitted)


def _by_source(corpus: Corpus, versions: Column) -> Column:
    chosen = np.zeros(len(corpus.sources), bool)
    chosen[corpus.source_number[versions]] = True
    return chosen
