"""How the ontology has grown. It is read off the edges that one caller may see, so it betrays no others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memvault.domain.ontology import WITNESSES_NEEDED, TermKind
from memvault.projections.graph.edges import Graph
from memvault.projections.search.gate import Gate
from memvault.projections.search.tables import Column


class Merge(NamedTuple):
    term: int
    into: int
    position: int


@dataclass(frozen=True)
class Growth:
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
