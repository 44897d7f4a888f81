"""A workspace's edges, kept at the head of the ledger and sealed on disk beside the search index.

They hold no text: a name is a keyed number, and the words stay in the ledger.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import safetensors.numpy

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
from memvault.core.search.index import index_directory, index_subject
from memvault.core.search.segment import Column, Table
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.disk import replace_file
from memvault.domain.claim import Claim
from memvault.domain.entry import Entry, Record, id_number
from memvault.domain.memory import Memory, wording_of
from memvault.domain.names import Ruling, RulingKind, RulingState, Vocabulary, plain_name
from memvault.domain.source import Source, SourceKind
from memvault.store.ledger import Ledger
from memvault.store.sealing import BrokenSeal, Key
from memvault.store.store import Store
from memvault.text.secrets.finding import RULES_VERSION

FOLLOWED_KINDS = (Memory, Claim, Source)

LAYOUT_VERSION = 3
BATCH_ENTRIES = 5_000
UNSAVED_ENTRIES_MAX = 512
"""A shorter tail is quicker to read from the ledger again than to save after every write."""

_NAMING = (RulingKind.SUBJECT_ALIAS, RulingKind.SPLIT)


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
    """Turns names into numbers. Every purge destroys its key, so no number outlives what it stood for."""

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
    """One workspace's edges up to a ledger position. It is immutable, so that a walk needs no lock."""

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


_TABLES: dict[str, Any] = {"edges": Edges, "notes": Notes}

logger = logging.getLogger(__name__)


def _catch_up(graph: Graph, changes: Changes) -> Graph:
    store, ledger, workspace, head = changes.store, changes.store.ledger, changes.workspace, changes.through
    # Read after the head, so that nothing that a purge removed is numbered with the key that follows it.
    key = store.keyring.disposable(index_subject(workspace))
    rulings = [entry.record for entry in ledger.current(Ruling, workspace, head)]
    naming = (each for each in rulings if each.kind in _NAMING and each.state is RulingState.RATIFIED)
    versions = f"{LAYOUT_VERSION} {RULES_VERSION}{changes.damage}"
    recipe = key.fingerprint(versions, *(each.model_dump_json() for each in naming)).hex()
    if graph.recipe != recipe:
        graph = _load(store, workspace, Graph(Numbering(key), recipe))
    entries, vocabulary = ledger.follow(FOLLOWED_KINDS, workspace, graph.through, head), Vocabulary(rulings)
    paced = changes.giving_way if head - graph.through > BATCH_ENTRIES else iter
    while graph.through < head:  # Saved as it goes, since a command may end before it does.
        batch = list(paced(islice(entries, BATCH_ENTRIES)))
        through = batch[-1].position if len(batch) == BATCH_ENTRIES else head
        graph = graph.extended(*enrich(ledger, paced(batch), graph.numbering, vocabulary), through)
        try:
            _save(store, workspace, graph)
        except OSError as error:  # A full disk must not stop a query.
            logger.warning("The graph could not be saved: %s", error.strerror)
    return graph


graph_in = Follower(Graph(Numbering(Key.generate())), _catch_up)
"""Call it outside a write, since the graph may be saved."""


def discard_graphs(vault: OpenVault) -> None:
    for workspace in workspace_names(vault):
        graph_in.discard(vault, workspace)
        for path in _saved(vault.store, workspace).values():
            path.unlink(missing_ok=True)


def mark_of(store: Store, graph: Graph, position: int) -> str:
    """Equal for two graphs only if their edges up to `position` are, whatever was restored or purged."""
    chain_hash = store.ledger.head(position).hash.hex()
    return graph.numbering.key.fingerprint("mark", graph.recipe, chain_hash).hex()


def _load(store: Store, workspace: str, empty: Graph) -> Graph:
    for through, path in sorted(_saved(store, workspace).items(), reverse=True):
        with suppress(FileNotFoundError, BrokenSeal):
            plain = empty.numbering.key.unseal(path.read_bytes(), mark_of(store, empty, through))
            arrays = safetensors.numpy.load(plain)
            edges, notes = (
                kind(*(arrays[f"{name}.{column.name}"] for column in fields(kind)))
                for name, kind in _TABLES.items()
            )
            return empty.extended(edges, notes, through)
        path.unlink(missing_ok=True)
    return empty


def _save(store: Store, workspace: str, graph: Graph) -> None:
    saved = _saved(store, workspace)
    if graph.through - max(saved, default=0) <= UNSAVED_ENTRIES_MAX:
        return
    arrays = {
        f"{each}.{name}": array for each in _TABLES for name, array in vars(getattr(graph, each)).items()
    }
    sealed = graph.numbering.key.seal(safetensors.numpy.save(arrays), mark_of(store, graph, graph.through))
    replace_file(index_directory(store) / workspace / f"{graph.through}.graph", sealed, durable=False)
    for path in saved.values():
        path.unlink(missing_ok=True)


def _saved(store: Store, workspace: str) -> dict[int, Path]:
    paths = (index_directory(store) / workspace).glob("*.graph")
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}
