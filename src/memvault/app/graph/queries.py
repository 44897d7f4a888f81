"""The graph's typed queries. An entity that is withheld looks like one that does not exist."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from memvault.app.dispatch import handles
from memvault.app.graph.describing import Describer
from memvault.app.graph.sight import Sight
from memvault.app.vault import OpenVault
from memvault.domain.clock import NEVER
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput, NotFound
from memvault.projections.graph.walking import Walk
from memvault.projections.search.tables import Column
from memvault.protocol import graph
from memvault.protocol.graph import Connected, EdgesReply, EntitiesReply, Path, PathsReply


@handles(graph.NEIGHBOURS)
def graph_neighbours(vault: OpenVault, caller: Caller, request: graph.NeighboursRequest) -> EdgesReply:
    sight = Sight(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    walk, start = sight.served(sight.now, request.relations), sight.entity(request.entity)
    layers = [walk.newest_first(rows) for rows in walk.spread(start, request.hops)]
    return _page(sight, sight.now, start, layers, slice(request.offset, request.offset + request.limit))


@handles(graph.TIMELINE)
def graph_timeline(vault: OpenVault, caller: Caller, request: graph.TimelineRequest) -> EdgesReply:
    sight = Sight(vault, caller.contract, request.workspace, known_at=request.known_at)
    walk, entity = sight.served(sight.ever, request.relations), sight.entity(request.entity)
    rows = walk.hop(np.array([entity]))
    was_ever_true = walk.allowed.corpus.memories.valid_from[walk.versions(rows)] != NEVER
    oldest_first = walk.newest_first(rows[was_ever_true])[::-1]
    return _page(
        sight, sight.ever, entity, [oldest_first], slice(request.offset, request.offset + request.limit)
    )


@handles(graph.PATHS)
def graph_paths(vault: OpenVault, caller: Caller, request: graph.PathsRequest) -> PathsReply:
    sight = Sight(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    start, goal = sight.entity(request.start), sight.entity(request.goal)
    if start == goal:
        raise InvalidInput(f"goal: {request.goal!r} and {request.start!r} are the same entity.")
    walk = sight.served(sight.now, request.relations)
    found = list(islice(walk.paths(start, goal, request.hops), request.limit))
    describer = Describer(sight, sight.now, [row for rows in found for row in rows])
    paths = (describer.path(sight.graph.entities_along(start, rows) or (), rows) for rows in found)
    return PathsReply(paths=tuple(filter(None, paths)), engine=sight.engine)


@handles(graph.EXPLAIN)
def graph_explain(vault: OpenVault, caller: Caller, request: graph.ExplainRequest) -> Path:
    sight = Sight(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    rows = [_row_of(sight, edge_id) for edge_id in request.edges]
    starts = sight.graph.ends_of(np.array(rows[:1])).tolist()
    entities = next(filter(None, (sight.graph.entities_along(start, rows) for start in starts)), None)
    if entities is None:
        raise InvalidInput("edges: they are not a path. Each must go on from where the one before it ends.")
    if path := Describer(sight, sight.ever, rows).path(entities, rows):
        return path
    raise _unknown_edge(", ".join(request.edges))


@handles(graph.ENTITIES)
def graph_entities(vault: OpenVault, caller: Caller, request: graph.EntitiesRequest) -> EntitiesReply:
    sight = Sight(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    edges, rows = (
        sight.graph.edges,
        sight.now.newest_first(sight.now.passing(np.arange(len(sight.graph.edges)))),
    )
    is_named = np.column_stack((np.ones(len(rows), bool), ~edges.ends_in_value[rows])).ravel()
    ends = np.column_stack((edges.subject[rows], edges.object[rows])).ravel()[is_named]
    entities, firsts, counts = np.unique(ends, return_index=True, return_counts=True)
    shown = np.lexsort((firsts, -counts))[request.offset : request.offset + request.limit]
    described = Describer(sight, sight.now, rows.repeat(2)[is_named][firsts[shown]].tolist()).entities
    connected = (
        Connected(**dict(described[entity]), edges=count)
        for entity, count in zip(entities[shown].tolist(), counts[shown].tolist(), strict=True)
        if entity in described
    )
    return EntitiesReply(entities=tuple(connected), total=len(entities))


def _page(sight: Sight, walk: Walk, entity: int, layers: Sequence[Column], page: slice) -> EdgesReply:
    rows = np.concatenate(layers)
    hops = np.repeat(np.arange(1, len(layers) + 1), [len(layer) for layer in layers])
    describer = Describer(
        sight, walk, [*rows[:1].tolist(), *rows[page].tolist()]
    )  # The first names the entity.
    edges = map(describer.edge, rows[page].tolist(), hops[page].tolist())
    return EdgesReply(
        entity=describer.entities.get(entity),
        edges=tuple(filter(None, edges)),
        total=len(rows),
        engine=sight.engine,
    )


def _row_of(sight: Sight, edge_id: str) -> int:
    memory_id, _, ordinal = edge_id.partition(".")
    edges, entry = sight.graph.edges, sight.viewer.find(memory_id)
    for row in sight.ever.passing(
        np.flatnonzero(edges.position == (entry.position if entry else 0))
    ).tolist():
        if str(edges.ordinal[row]) == ordinal:
            return int(row)
    raise _unknown_edge(edge_id)


def _unknown_edge(edge_id: str) -> NotFound:
    return NotFound(f"edges: this workspace has no edge {edge_id}. `memvault graph neighbours` shows ids.")
