"""Trails that may answer a question: from what it names, along the memories that hold its other words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from memvault.projections.graph.walking import Walk
from memvault.projections.search.tables import Column

HOPS = 3
BEAM = 24
TERMS_MAX = 32
COVERAGE_MIN = 1 / 3


class Trail(NamedTuple):
    entities: tuple[int, ...]
    rows: tuple[int, ...] = ()
    """Of the search index: the memories that it passes through."""
    covered: int = 0
    """A bit for each of the question's terms that one of them holds."""
    has_just_gained: bool = False

    @property
    def rank(self) -> tuple[int, int]:
        return -self.covered.bit_count(), len(self.rows)


def best_trails(walk: Walk, starts: Sequence[int], terms: Sequence[int]) -> list[Trail]:
    corpus, terms = walk.allowed.corpus, terms[:TERMS_MAX]
    held = np.zeros(len(corpus.rows), np.int64)
    for bit, term in enumerate(terms):
        held[corpus.rows_holding(term)[0]] |= 1 << bit
    trails, found = [Trail((start,)) for start in starts], []
    for _ in range(HOPS):
        longer = sorted((each for trail in trails for each in _steps(walk, trail, held)), key=_rank)
        found += [each for each in longer if each.has_just_gained]
        trails = [each for each in longer if len(each.entities) > len(each.rows)][:BEAM]
    return sorted(
        (each for each in found if each.covered.bit_count() >= COVERAGE_MIN * len(terms)), key=_rank
    )


def _rank(trail: Trail) -> tuple[int, int]:
    return trail.rank


def _steps(walk: Walk, trail: Trail, held: Column) -> Iterator[Trail]:
    """Along an edge; or into the note of this name, where the trail ends."""
    here, edges = trail.entities[-1], walk.graph.edges
    along = walk.newest_first(walk.hop(np.array([here])))
    far_ends = np.where(edges.subject[along] == here, edges.object[along], edges.subject[along])
    is_onward = ~np.isin(far_ends, trail.entities)
    far_ends, edge_rows = far_ends[is_onward], walk.allowed.corpus.memory_row[walk.versions(along[is_onward])]
    rows = np.concatenate((edge_rows, _memories_of_note(walk, here)))
    gains = np.bitwise_count(held[rows] & ~trail.covered).astype(np.int64)
    for place in np.argsort(-gains, kind="stable")[:BEAM].tolist():
        entities = (*trail.entities, *far_ends[place : place + 1].tolist())
        row = int(rows[place])
        yield Trail(entities, (*trail.rows, row), trail.covered | int(held[row]), bool(gains[place]))


def _memories_of_note(walk: Walk, entity: int) -> Column:
    notes, allowed = walk.graph.notes, walk.allowed
    sources = np.unique(notes.source[(notes.entity == entity) & (notes.position <= allowed.position)])
    if not len(sources):
        return np.zeros(0, np.int64)
    rows = np.unique(allowed.corpus.memory_row[np.isin(allowed.corpus.memories.source, sources)])
    passed: Column = rows[allowed.mask[rows]]
    return passed
