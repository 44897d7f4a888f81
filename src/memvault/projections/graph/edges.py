"""A workspace's edges. They hold no text: a name is a keyed number, and the words stay in the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from memvault.domain.links import Link
from memvault.domain.names import plain_name
from memvault.projections.search.tables import Column, Table
from memvault.store.sealing import Key


@dataclass(frozen=True)
class Edges(Table):
    """One row for each link of each version of a memory. The gate knows that version's two clocks."""

    types: ClassVar = {"ordinal": np.int32, "ends_in_value": np.bool_}

    ordinal: Column
    """Which of the memory's links it is."""
    subject: Column
    object: Column
    ends_in_value: Column
    relation: Column
    entity_type: Column
    """The type that it gives its subject, or 0."""
    claim_type: Column
    source: Column
    words: Column
    """Stands for the quote; 0 where the memory is no witness for the ontology."""


@dataclass(frozen=True)
class Notes(Table):
    """The name by which wikilinks reach each version of a source."""

    types: ClassVar = {"source": np.uint64}

    source: Column
    entity: Column


class Numbering:
    """Its key is one that every purge destroys, so no copy of a number outlives what it stood for."""

    def __init__(self, key: Key) -> None:
        self.key = key

    def of(self, kind: str, *names: str) -> int:
        return int.from_bytes(self.key.fingerprint(kind, *map(plain_name, names))[:8], signed=True)

    def entity(self, name: str) -> int:
        return self.of("entity", name)

    def claim_type(self, name: str) -> int:
        return self.of("claim type", name)

    def ends(self, link: Link) -> tuple[int, int]:
        far_end = self.of("value", *link) if link.ends_in_value else self.entity(link.object)
        return self.entity(link.subject), far_end


def no_numbers() -> Column:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Graph:
    """Immutable, so that a walk needs no lock."""

    numbering: Numbering
    recipe: str = ""
    """Differs whenever the same ledger would give other edges."""
    through: int = 0
    edges: Edges = field(default_factory=lambda: Edges.of([]))
    notes: Notes = field(default_factory=lambda: Notes.of([]))
    _ends: Column = field(default_factory=no_numbers)
    """Both ends of every edge, sorted."""
    _row_of_end: Column = field(default_factory=no_numbers)

    def extended(self, edges: Edges, notes: Notes, through: int) -> "Graph":
        if not (len(edges) or len(notes)):
            return replace(self, through=through)
        ends = np.concatenate((edges.subject, edges.object))
        rows, order = np.tile(np.arange(len(edges)) + len(self.edges), 2), ends.argsort()
        places = self._ends.searchsorted(ends[order])
        return replace(
            self,
            through=through,
            edges=Edges.joined([self.edges, edges]),
            notes=Notes.joined([self.notes, notes]),
            _ends=np.insert(self._ends, places, ends[order]),
            _row_of_end=np.insert(self._row_of_end, places, rows[order]),
        )

    def touching(self, entities: Column) -> Column:
        """The rows of the edges that start or end at one of these, in order, whoever may see them."""
        firsts = self._ends.searchsorted(entities)
        counts = self._ends.searchsorted(entities, "right") - firsts
        places = np.arange(counts.sum()) + np.repeat(firsts - (counts.cumsum() - counts), counts)
        return np.unique(self._row_of_end[places])

    def entities_along(self, start: int, rows: Sequence[int]) -> list[int] | None:
        """`None` unless each edge goes on from where the one before it ended."""
        entities = [start]
        for row in rows:
            subject, far_end = int(self.edges.subject[row]), int(self.edges.object[row])
            if entities[-1] not in (subject, far_end):
                return None
            entities.append(far_end if entities[-1] == subject else subject)
        return entities

    def ends_of(self, rows: Column) -> Column:
        return np.concatenate((self.edges.subject[rows], self.edges.object[rows]))
