"""The graphs' copy in Neo4j. Its cursors are kept there, so a wiped or outdated copy is noticed."""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from memvault.domain.errors import Unavailable
from memvault.projections.graph.edges import Graph
from memvault.projections.graph.graphd import Graphd
from memvault.projections.graph.index import GraphIndex
from memvault.projections.search.tables import Column
from memvault.protocol.graphd import BATCH_EDGES_MAX, HOP_EDGES_MAX, AppendRequest, Cursor, NeighboursRequest

SHUNNED_SECONDS = 30
"""After a failure, queries leave `graphd` alone for this long, or until a push reaches it."""


@dataclass(frozen=True)
class Outage:
    cause: str
    noticed_at: float


class Mirror:
    def __init__(self, index: GraphIndex, graphd: Graphd) -> None:
        self._index = index
        self._graphd = graphd
        self._pushing = threading.Lock()
        self.outage: Outage | None = None
        self.through: dict[str, int] = {}
        """For each workspace, the ledger position up to which the copy was last seen to be whole."""

    def push(self, workspaces: Collection[str]) -> bool:
        """One batch for each workspace. Returns whether nothing is left, or raises `Unavailable`."""
        with self._pushing:
            try:
                cursors = self._graphd.cursors()
                for stray in cursors.keys() - set(workspaces):  # Left by a history that a restore undid.
                    self._graphd.drop(stray)
                done = [self._push(workspace, cursors.get(workspace, Cursor())) for workspace in workspaces]
            except Unavailable as cause:
                self.outage = Outage(str(cause), time.monotonic())
                raise
            self.outage = None
            return all(done)

    def clear(self) -> None:
        with self._pushing:
            self.through = {}
            for graph in self._graphd.cursors():
                self._graphd.drop(graph)

    def touching(self, workspace: str, graph: Graph, entities: Column) -> Column | None:
        """As `Graph.touching`, or `None` where the copy cannot say."""
        outage = self.outage
        if len(entities) > HOP_EDGES_MAX or (
            outage and time.monotonic() - outage.noticed_at < SHUNNED_SECONDS
        ):
            return None
        try:
            reply = self._graphd.neighbours(NeighboursRequest(graph=workspace, entities=entities.tolist()))
        except Unavailable as cause:
            self.outage = Outage(str(cause), time.monotonic())
            return None
        held = reply.cursor.edges
        if reply.edges is None or not held or reply.cursor != self._cursor(graph, held):
            return None
        proposed = np.array(reply.edges, np.int64)
        proposed = proposed[proposed < held]
        rows = np.union1d(proposed, np.arange(held, len(graph.edges)))  # With those that it has yet to get.
        is_at_one = np.isin(graph.ends_of(rows), entities).reshape(2, -1).any(axis=0)
        return rows[is_at_one]

    def _push(self, workspace: str, held: Cursor) -> bool:
        graph = self._index.of(workspace)
        edges = graph.edges
        if held != self._cursor(graph, held.edges):
            self.through[workspace] = 0
            self._graphd.drop(workspace)
            held = Cursor()
        batch = np.arange(held.edges, min(len(edges), held.edges + BATCH_EDGES_MAX))
        if len(batch):
            wanted, ends = self._cursor(graph, held.edges + len(batch)), graph.ends_of(batch).reshape(2, -1).T
            assert wanted is not None
            request = AppendRequest(graph=workspace, after=held, ends=ends.tolist(), mark=wanted.mark)
            if (held := self._graphd.append(request)) != wanted:  # Wiped meanwhile, or written by another.
                return False
        is_whole = held.edges == len(edges)
        self.through[workspace] = graph.through if is_whole else int(edges.position[held.edges]) - 1
        return is_whole

    def _cursor(self, graph: Graph, edges: int) -> Cursor | None:
        """That of a true copy of the graph's first edges."""
        if edges > len(graph.edges):
            return None
        mark = self._index.mark(graph, int(graph.edges.position[edges - 1])) if edges else ""
        return Cursor(edges=edges, mark=mark)
