"""Walking a graph. An engine only proposes edges, and the gate is asked before each next hop."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from memvault.core.memory.views import Viewer
from memvault.core.search.gate import Allowed
from memvault.core.search.segment import Column
from memvault.domain.names import TypeStage
from memvault.features.graph.index import Graph, no_numbers

PATH_STEPS_MAX = 20_000
"""Bounds the search for further, longer paths. The shortest is found in as many steps as it has hops."""

Engine = Callable[[Column], Column]
"""Gives what `Graph.touching` gives."""


@dataclass(frozen=True)
class Walk:
    """A graph, restricted to the edges whose memories the gate allows."""

    graph: Graph
    allowed: Allowed
    engine: Engine
    relations: Column = field(default_factory=no_numbers)
    """With any, only these are followed."""
    unwanted_claim_types: Column = field(default_factory=no_numbers)

    def versions(self, rows: Column) -> Column:
        """Where the gate's columns have the memories of these edges."""
        versions: Column = self.allowed.corpus.memories.position.searchsorted(self.graph.edges.position[rows])
        return versions

    def passing(self, rows: Column) -> Column:
        edges, corpus = self.graph.edges, self.allowed.corpus
        rows = rows[self.versions(rows) < len(corpus.memories)]
        versions = self.versions(rows)
        index_rows = corpus.memory_row[versions]
        passes = corpus.memories.position[versions] == edges.position[rows]
        passes &= self.allowed.mask[index_rows] & (self.allowed.version[index_rows] == versions)
        passes &= ~np.isin(edges.claim_type[rows], self.unwanted_claim_types)
        if len(self.relations):
            passes &= np.isin(edges.relation[rows], self.relations)
        passed: Column = rows[passes]
        return passed

    def hop(self, entities: Column) -> Column:
        return self.passing(self.engine(entities))

    def newest_first(self, rows: Column) -> Column:
        """By valid time, then by id, so that the order tells nothing of what is withheld."""
        memories, versions = self.allowed.corpus.memories, self.versions(rows)
        keys = self.graph.edges.ordinal[rows], memories.memory[versions], -memories.valid_from[versions]
        ordered: Column = rows[np.lexsort(keys)]
        return ordered

    def spread(self, start: int, hops: int) -> Iterator[Column]:
        """The edges that each hop adds."""
        seen = frontier = np.array([start])
        taken = no_numbers()
        for _ in range(hops):
            rows = np.setdiff1d(self.hop(frontier), taken, assume_unique=True)
            yield rows
            frontier = np.setdiff1d(self.graph.ends_of(rows), seen)
            if not len(frontier):
                return
            seen, taken = np.append(seen, frontier), np.append(taken, rows)

    def paths(self, start: int, goal: int, hops: int) -> Iterator[tuple[int, ...]]:
        """The shortest first. Any path lies within half its length of one end or the other."""
        near = [*self.spread(start, hops - hops // 2), *self.spread(goal, hops // 2)]
        rows = self.newest_first(np.unique(np.concatenate(near)))
        ways: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        ends = self.graph.ends_of(rows).reshape(2, -1).T.tolist()
        for rank, (subject, far_end) in enumerate(ends):
            ways[subject].append((rank, far_end))
            ways[far_end].append((rank, subject))
        for ranks in _shortest_first(ways, start, goal, hops):
            yield tuple(int(rows[rank]) for rank in ranks)


def _shortest_first(
    ways: dict[int, list[tuple[int, int]]], start: int, goal: int, hops: int
) -> Iterator[tuple[int, ...]]:
    distance, frontier = {goal: 0}, {goal}
    for hop in range(1, hops):
        frontier = {there for here in frontier for _, there in ways[here] if there not in distance}
        distance |= dict.fromkeys(frontier, hop)
    queue: list[tuple[int, tuple[int, ...], tuple[int, ...]]] = [(0, (), (start,))]
    for _ in range(PATH_STEPS_MAX):
        if not queue:
            return
        _, path, visited = heapq.heappop(queue)
        if visited[-1] == goal:
            yield path
            continue
        for edge, there in ways[visited[-1]]:
            length = len(path) + 1 + distance.get(there, hops)
            if length <= hops and there not in visited:
                heapq.heappush(queue, (length, (*path, edge), (*visited, there)))


def open_walk(graph: Graph, viewer: Viewer, allowed: Allowed) -> Walk:
    """As in recall, claims of an experimental type are left out."""
    experimental = (
        name for name, stage in viewer.vocabulary.types.items() if stage is TypeStage.EXPERIMENTAL
    )
    unwanted = np.array([graph.numbering.claim_type(name) for name in experimental], np.int64)
    return Walk(graph, allowed, graph.touching, unwanted_claim_types=unwanted)
