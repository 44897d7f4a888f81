"""A workspace's edges. They hold no text: a name is a keyed number, and the words stay in the ledger.

From ledger entries to edges. No model is called: a claim carries the relations that were extracted.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from memvault.core.memory.links import (
    IS_A,
    Link,
    TermKind,
    links_of_claim,
    links_of_passage,
    may_hold_links,
    note_name,
    relation_of,
)
from memvault.core.search.segment import Column, Table
from memvault.domain.claim import Claim
from memvault.domain.entry import Entry, Record, id_number
from memvault.domain.memory import Memory, wording_of
from memvault.domain.names import Vocabulary, plain_name
from memvault.domain.source import Source, SourceKind
from memvault.store.ledger import Ledger
from memvault.store.sealing import Key

FOLLOWED_KINDS = (Memory, Claim, Source)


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

    numbering: Numbering = field(compare=False)
    recipe: str = ""
    """Differs whenever the same ledger would give other edges."""
    through: int = 0
    edges: Edges = field(default_factory=lambda: Edges.of([]))
    notes: Notes = field(default_factory=lambda: Notes.of([]))
    _ends: Column = field(default_factory=no_numbers)
    """Both ends of every edge, sorted."""
    _row_of_end: Column = field(default_factory=no_numbers, compare=False)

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


def links_in(ledger: Ledger, entry: Entry[Memory]) -> list[Link]:
    """In the words that were written. The same list every time, so an edge is known by its place in it."""
    memory = entry.record
    if isinstance(memory, Claim):
        return links_of_claim(memory)
    # As it was when the passage was worded: an edit that ends a passage also takes its links from the source.
    source = may_hold_links(memory) and ledger.latest(Source, memory.evidence[0].source, wording_of(entry))
    return links_of_passage(memory, source.record) if source else []


def under_todays_names(link: Link, entry: Entry[Memory], vocabulary: Vocabulary) -> Link:
    def canonical(name: str) -> str:
        # A split moves the claim's subject, and nothing else that the claim names.
        is_subject = isinstance(entry.record, Claim) and plain_name(name) == plain_name(entry.record.subject)
        return vocabulary.subject(name, entry.subject if is_subject else "")

    far_end = link.object if link.ends_in_value else canonical(link.object)
    return Link(canonical(link.subject), link.predicate, far_end)


def enrich(
    ledger: Ledger, entries: Iterable[Entry[Record]], numbering: Numbering, vocabulary: Vocabulary
) -> tuple[Edges, Notes]:
    edges: list[tuple[int, ...]] = []
    notes = []
    for entry in entries:
        record = entry.record
        if isinstance(record, Memory):
            edges += _edge_columns(ledger, entry.holding(record), numbering, vocabulary)
        elif isinstance(record, Source) and record.kind is SourceKind.FILE:
            entity = numbering.entity(vocabulary.subject(note_name(record.label)))
            notes.append((entry.position, id_number(entry.subject), entity))
    return Edges.of(edges), Notes.of(notes)


def _edge_columns(
    ledger: Ledger, entry: Entry[Memory], numbering: Numbering, vocabulary: Vocabulary
) -> Iterator[tuple[int, ...]]:
    memory, evidence = entry.record, entry.record.evidence[0]
    for ordinal, link in enumerate(links_in(ledger, entry)):
        subject, far_end = numbering.ends(under_todays_names(link, entry, vocabulary))
        relation = relation_of(link.predicate)
        gives_type = relation == IS_A and not link.ends_in_value
        is_witness = isinstance(memory, Claim) and not memory.derivation
        if subject != far_end:
            yield (
                entry.position,
                ordinal,
                subject,
                far_end,
                link.ends_in_value,
                numbering.of(TermKind.RELATION, relation),
                numbering.of(TermKind.TYPE, link.object) if gives_type else 0,
                numbering.claim_type(memory.type) if isinstance(memory, Claim) else 0,
                id_number(evidence.source) >> 1,
                numbering.of("words", evidence.excerpt or memory.text) if is_witness else 0,
            )
