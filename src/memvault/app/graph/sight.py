"""One caller's sight of a graph at one time: the walks that it may take, and the words of its edges."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from memvault.app.claims.vocabulary import vocabulary_of
from memvault.app.graph.ontology import Ontology
from memvault.app.graph.opening import open_walk
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry
from memvault.domain.errors import InvalidInput
from memvault.domain.links import Link
from memvault.domain.memory import Memory
from memvault.domain.ontology import WITNESSES_NEEDED, TermKind
from memvault.projections.graph.enrichment import links_in, under_todays_names
from memvault.projections.graph.walking import Walk
from memvault.projections.search.tables import Column
from memvault.protocol.graph import GraphEngine


class Unsealed(NamedTuple):
    entry: Entry[Memory]
    link: Link
    """As it was written."""
    named: Link
    """With its ends under today's names."""


class Sight:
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
        self.graph = vault.graphs.of(self.workspace)
        self.ontology = Ontology(self.viewer, self.workspace, self.graph)
        self._names = vocabulary_of(vault, self.workspace) if known_at else viewer.vocabulary
        self._engines: set[GraphEngine] = set()
        self._unsealed: dict[int, Unsealed | None] = {}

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

    def unseal(self, row: int) -> Unsealed | None:
        """`None` if it was purged a moment ago."""
        if row not in self._unsealed:
            entry = self.vault.ledger.at_any(MEMORY_KINDS, int(self.graph.edges.position[row]))
            links = links_in(self.vault.ledger, entry)[self.graph.edges.ordinal[row] :] if entry else []
            self._unsealed[row] = (
                Unsealed(entry, links[0], under_todays_names(links[0], entry, self._names))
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
        mirror = self.vault.graph_mirror
        rows = mirror.touching(self.workspace, self.graph, entities) if mirror else None
        self._engines.add(GraphEngine.EMBEDDED if rows is None else GraphEngine.GRAPHD)
        return self.graph.touching(entities) if rows is None else rows
