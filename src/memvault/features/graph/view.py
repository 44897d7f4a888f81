"""One caller's view of a graph at one time: its walks, the words of its edges, and its ontology."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from memvault.core.memory.catalogue import vocabulary_of
from memvault.core.memory.links import CORE_TERMS, WITNESSES_NEEDED, Link, TermKind, relation_of
from memvault.core.memory.views import Viewer, open_viewer
from memvault.core.search.gate import Gate
from memvault.core.search.segment import Column
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.names import Ruling, RulingKind, RulingState, plain_name
from memvault.errors import InvalidInput
from memvault.features.graph.api import GraphEngine
from memvault.features.graph.index import Graph, graph_in, links_in, under_todays_names
from memvault.features.graph.mirror import mirror_of
from memvault.features.graph.walks import Walk, open_walk

RULING_KIND = {TermKind.RELATION: RulingKind.KEY_ALIAS, TermKind.TYPE: RulingKind.SUBJECT_ALIAS}
"""A relation is a key, and a type is a subject: to rename one is to give it an alias."""


class Merge(NamedTuple):
    """The owner's ruling that one term is another."""

    term: int
    into: int
    position: int


@dataclass(frozen=True)
class OntologyGrowth:
    """When each term became active. It reads only edges that the caller may see, so it betrays no others."""

    graph: Graph
    gate: Gate
    position: int
    merges: Sequence[Merge]
    """In ledger order."""

    def rows_using(self, kind: TermKind, terms: Sequence[int] | None = None) -> Column:
        """Claims that ended, or were withdrawn or revoked, still count: the ontology only grows."""
        edges, column = self.graph.edges, self.column(kind)
        rows = np.flatnonzero(column if terms is None else np.isin(column, terms))
        rows = rows[(edges.words[rows] != 0) & (edges.position[rows] <= self.position)]
        visible: Column = rows[self.gate.permits_each(edges.position[rows])]
        return visible

    def column(self, kind: TermKind) -> Column:
        return self.graph.edges.relation if kind is TermKind.RELATION else self.graph.edges.entity_type

    def with_merged(self, term: int) -> list[int]:
        return [term, *(merge.term for merge in self.merges if merge.into == term)]

    def witnesses(self, kind: TermKind, terms: Sequence[int]) -> list[int]:
        """The positions of the first claims that share neither a source nor a quote, as many as needed."""
        edges, rows = self.graph.edges, self.rows_using(kind, terms)
        positions: list[int] = []
        while len(rows) and len(positions) < WITNESSES_NEEDED:
            first = rows[0]
            positions.append(int(edges.position[first]))
            rows = rows[
                (edges.source[rows] != edges.source[first]) & (edges.words[rows] != edges.words[first])
            ]
        return positions

    def activated_at(self, kind: TermKind, term: int) -> int | None:
        """By its own claims, or with those of the terms that were merged into it."""
        moments, pooled = [], []
        for member, since in ((term, 0), *((m.term, m.position) for m in self.merges if m.into == term)):
            pooled.append(member)
            if len(witnesses := self.witnesses(kind, pooled)) == WITNESSES_NEEDED:
                moments.append(max(since, witnesses[-1]))
        merged_at = min((merge.position for merge in self.merges if merge.term == term), default=None)
        return min((each for each in moments if merged_at is None or each < merged_at), default=None)


class Ontology:
    """The terms as one caller knows them, at one ledger position."""

    def __init__(self, viewer: Viewer, workspace: str, graph: Graph) -> None:
        self._vocabulary = viewer.vocabulary
        self._numbering = graph.numbering
        self._active: dict[int, bool] = {}
        self.spellings: dict[int, str] = {}
        """Of the terms that the owner has merged, and of those that took their place."""
        merges = []
        for entry in viewer.ledger.current(Ruling, workspace, viewer.position):
            ruling = entry.record
            kind = next((kind for kind, ruled in RULING_KIND.items() if ruled is ruling.kind), None)
            if kind and ruling.state is RulingState.RATIFIED:
                names = ruling.name, self.canonical(kind, ruling.name)
                term, into = (self.number(kind, name) for name in names)
                self.spellings |= zip((term, into), names, strict=True)
                merges += [Merge(term, into, entry.position)] if term != into else []
        self.growth = OntologyGrowth(graph, viewer.gate, viewer.position, merges)

    def number(self, kind: TermKind, name: str) -> int:
        return self._numbering.of(kind, relation_of(name) if kind is TermKind.RELATION else name)

    def canonical(self, kind: TermKind, name: str) -> str:
        """The core is never renamed."""
        if kind is TermKind.RELATION:
            name, alias = relation_of(name), relation_of(self._vocabulary.key(name))
        else:
            alias = self._vocabulary.subject(name)
        core = CORE_TERMS[kind]
        return core.get(plain_name(name)) or core.get(plain_name(alias), alias)

    def active_name(self, kind: TermKind, name: str) -> str | None:
        """`None` while it is in shadow."""
        name = self.canonical(kind, name)
        if plain_name(name) in CORE_TERMS[kind]:
            return name
        term = self.number(kind, name)
        if term not in self._active:
            self._active[term] = self.growth.activated_at(kind, term) is not None
        return name if self._active[term] else None


class UnsealedEdge(NamedTuple):
    """An edge in words, with its memory."""

    entry: Entry[Memory]
    link: Link
    """As it was written."""
    named: Link
    """With its ends under today's names."""


class GraphView:
    """One workspace's graph, as one contract may see it at one time."""

    def __init__(
        self,
        vault: OpenVault,
        contract: Contract,
        workspace_name: str,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
    ) -> None:
        viewer = open_viewer(vault, contract, workspace_name, known_at)
        self.vault = vault
        self.viewer = replace(viewer, as_of=as_of or viewer.as_of)
        self.workspace = vault.store.workspace_id(workspace_name)
        self.graph = graph_in(vault, self.workspace)
        self.ontology = Ontology(self.viewer, self.workspace, self.graph)
        self._names = vocabulary_of(vault, self.workspace) if known_at else viewer.vocabulary
        self._engines: set[GraphEngine] = set()
        self._unsealed: dict[int, UnsealedEdge | None] = {}

    @cached_property
    def now(self) -> Walk:
        """Over what is true at the time asked about."""
        allowed = self.viewer.gate.allow(self.viewer.position, self.viewer.as_of)
        return open_walk(self.graph, self.viewer, allowed)

    @cached_property
    def ever(self) -> Walk:
        return open_walk(self.graph, self.viewer, self.viewer.gate.allow(self.viewer.position, None))

    @property
    def engine(self) -> GraphEngine:
        return GraphEngine.GRAPHD if self._engines == {GraphEngine.GRAPHD} else GraphEngine.EMBEDDED

    def served(self, walk: Walk, relations: Sequence[str]) -> Walk:
        """The same walk along these relations, through `graphd` wherever that can answer."""
        wanted = np.array([term for name in relations for term in self._terms_of(name)], np.int64)
        return replace(walk, engine=self._touching, relations=wanted)

    def entity(self, name: str) -> int:
        return self.graph.numbering.entity(self._names.subject(name))

    def unseal(self, row: int) -> UnsealedEdge | None:
        """`None` if it was purged a moment ago."""
        if row not in self._unsealed:
            entry = self.vault.ledger.at_any(MEMORY_KINDS, int(self.graph.edges.position[row]))
            links = links_in(self.vault.ledger, entry)[self.graph.edges.ordinal[row] :] if entry else []
            self._unsealed[row] = (
                UnsealedEdge(entry, links[0], under_todays_names(links[0], entry, self._names))
                if entry and links
                else None
            )
        return self._unsealed[row]

    def term_at(self, row: int, kind: TermKind) -> str | None:
        unsealed = self.unseal(row)
        return unsealed and (unsealed.link.predicate if kind is TermKind.RELATION else unsealed.link.object)

    def _terms_of(self, relation: str) -> list[int]:
        name = self.ontology.active_name(TermKind.RELATION, relation)
        if name is None:
            raise InvalidInput(
                f"relations: {relation!r} is not in the ontology, which takes a relation once "
                f"{WITNESSES_NEEDED} independent claims use it. See `memvault graph ontology`."
            )
        return self.ontology.growth.with_merged(self.ontology.number(TermKind.RELATION, name))

    def _touching(self, entities: Column) -> Column:
        mirror = mirror_of(self.vault)
        rows = mirror.touching(self.workspace, self.graph, entities) if mirror else None
        self._engines.add(GraphEngine.EMBEDDED if rows is None else GraphEngine.GRAPHD)
        return self.graph.touching(entities) if rows is None else rows
