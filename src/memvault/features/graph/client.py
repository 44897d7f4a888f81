from collections.abc import Sequence

from memvault.client.connection import Connection, Time
from memvault.core.memory.api import RulingView
from memvault.domain.links import TermKind
from memvault.features.graph import api as graph


class Graph(Connection):
    def neighbours(
        self,
        entity: str,
        *,
        hops: int = graph.HOPS,
        relations: Sequence[str] = (),
        as_of: Time | None = None,
        known_at: Time | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> graph.EdgesReply:
        """A page of the edges within `hops` of an entity: the nearest first, and among those the newest."""
        options = {"as_of": as_of, "known_at": known_at, "offset": offset, "limit": limit}
        return self._call(graph.NEIGHBOURS, entity=entity, hops=hops, relations=relations, **options)

    def paths(
        self,
        start: str,
        goal: str,
        *,
        hops: int = graph.HOPS,
        relations: Sequence[str] = (),
        as_of: Time | None = None,
        known_at: Time | None = None,
        limit: int = 5,
    ) -> graph.PathsReply:
        """How two entities are connected, along edges in either direction. The shortest way comes first."""
        options = {"as_of": as_of, "known_at": known_at, "limit": limit}
        return self._call(graph.PATHS, start=start, goal=goal, hops=hops, relations=relations, **options)

    def timeline(
        self,
        entity: str,
        *,
        relations: Sequence[str] = (),
        known_at: Time | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> graph.EdgesReply:
        """Every edge that an entity has had, the oldest first."""
        options = {"known_at": known_at, "offset": offset, "limit": limit}
        return self._call(graph.TIMELINE, entity=entity, relations=relations, **options)

    def explain_path(
        self, *edges: str, as_of: Time | None = None, known_at: Time | None = None
    ) -> graph.Path:
        """The evidence for each of these edges, and whether and when they were all true together."""
        return self._call(graph.EXPLAIN, edges=edges, as_of=as_of, known_at=known_at)

    def entities(
        self, *, as_of: Time | None = None, known_at: Time | None = None, offset: int = 0, limit: int = 50
    ) -> graph.EntitiesReply:
        """A page of the graph's entities, the most connected first."""
        return self._call(graph.ENTITIES, as_of=as_of, known_at=known_at, offset=offset, limit=limit)

    def ontology(self, *, known_at: Time | None = None, limit: int = 100) -> graph.OntologyReply:
        """The types and relations: the core, those that became active, and up to `limit` in shadow."""
        return self._call(graph.ONTOLOGY, known_at=known_at, limit=limit)

    def rename_term(self, name: str, target: str, *, kind: TermKind | str = TermKind.RELATION) -> RulingView:
        """Propose a new name for a term, or to merge it into another. That waits for the owner's review."""
        return self._call(graph.RENAME_TERM, name=name, target=target, kind=kind)
