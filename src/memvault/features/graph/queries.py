"""The graph's operations. Of the edges that a walk chooses, only those that are shown are unsealed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import numpy as np

from memvault.core.memory.api import RulingView
from memvault.core.memory.catalogue import ruling_id
from memvault.core.memory.links import (
    CORE_RELATIONS,
    CORE_TERMS,
    NOTE,
    RELATED_TO,
    THING,
    VALUE,
    TermKind,
    TermStage,
)
from memvault.core.search.segment import Column
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Attestation
from memvault.domain.clock import NEVER, from_micros
from memvault.domain.contract import Caller
from memvault.domain.freshness import Freshness
from memvault.domain.memory_view import MemoryView
from memvault.domain.names import Ruling, RulingState, plain_name
from memvault.errors import InvalidInput, NotFound
from memvault.features.graph import api
from memvault.features.graph.api import (
    Connected,
    Edge,
    EdgesReply,
    EntitiesReply,
    Entity,
    OntologyReply,
    Path,
    PathsReply,
    Term,
)
from memvault.features.graph.view import RULING_KIND, GraphView
from memvault.features.graph.walks import Walk
from memvault.text.secrets.finding import mask_secrets

CORE_VERSION = 1


class EdgeDescriber:
    """Puts words to the edges that a walk has chosen."""

    def __init__(self, view: GraphView, walk: Walk, rows: Sequence[int]) -> None:
        self._sight = view
        self._edges = edges = view.graph.edges
        self.entities: dict[int, Entity] = {}
        """Each is spelt as in the first row that names it."""
        types = _types(view, walk, np.unique(view.graph.ends_of(np.array(rows, np.int64))))
        for row in rows:
            if unsealed := view.unseal(row):
                link, subject, far_end = unsealed.named, int(edges.subject[row]), int(edges.object[row])
                far_type = VALUE if unsealed.link.ends_in_value else types.get(far_end, THING)
                self.entities.setdefault(subject, Entity(name=link.subject, type=types.get(subject, THING)))
                self.entities.setdefault(far_end, Entity(name=link.object, type=far_type))

    def edge(self, row: int, hop: int) -> Edge | None:
        view, edges = self._sight, self._edges
        if (unsealed := view.unseal(row)) is None:
            return None
        viewer, memory_id = view.viewer, unsealed.entry.subject
        # An attestation names tokens, and says whether the claim met a rival, withheld or not.
        attested = viewer.gate.contract.is_owner and viewer.ledger.latest(
            Attestation, memory_id, viewer.position
        )
        return Edge(
            id=f"{memory_id}.{edges.ordinal[row]}",
            subject=self.entities[int(edges.subject[row])],
            predicate=unsealed.link.predicate,
            relation=view.ontology.active_name(TermKind.RELATION, unsealed.link.predicate) or RELATED_TO,
            object=self.entities[int(edges.object[row])],
            hop=hop,
            memory=viewer.view(unsealed.entry),
            attestation=attested.record if attested else None,
        )

    def path(self, entities: Sequence[int], rows: Sequence[int]) -> Path | None:
        edges = tuple(filter(None, (self.edge(row, hop) for hop, row in enumerate(rows, start=1))))
        if len(edges) < len(rows):
            return None
        memories = [edge.memory for edge in edges]
        valid_from, valid_to = _true_together(memories)
        return Path(
            entities=tuple(self.entities[each] for each in entities),
            edges=edges,
            holds=len(self._sight.now.passing(np.array(rows))) == len(rows),
            valid_from=valid_from,
            valid_to=valid_to,
            status=max((memory.status for memory in memories), key=list(Freshness).index),
            confidence=min((each.claim.confidence.mean for each in memories if each.claim), default=None),
        )


def _true_together(memories: Sequence[MemoryView]) -> tuple[datetime | None, datetime | None]:
    start = max(memory.valid_from for memory in memories)
    end = min((memory.valid_to for memory in memories if memory.valid_to), default=None)
    never = any(memory.withdrawal for memory in memories) or (end is not None and end <= start)
    return (None, None) if never else (start, end)


def _types(view: GraphView, walk: Walk, entities: Column) -> dict[int, str]:
    """A type that a claim gives comes before one that is implied, and being a note comes last."""
    edges, rows = view.graph.edges, walk.hop(entities)
    implied = sorted(_implied_types(view, rows), key=lambda each: each[0] != NOTE)
    types = {entity: name for name, typed in implied for entity in np.intersect1d(typed, entities).tolist()}
    typing = rows[(edges.entity_type[rows] != 0) & np.isin(edges.subject[rows], entities)]
    for row in walk.newest_first(typing)[::-1].tolist():
        given = view.term_at(row, TermKind.TYPE)
        if given and (name := view.ontology.active_name(TermKind.TYPE, given)):
            types[int(edges.subject[row])] = name
    return types


def _implied_types(view: GraphView, rows: Column) -> Iterator[tuple[str, Column]]:
    edges, ontology, relations = view.graph.edges, view.ontology, view.graph.edges.relation[rows]
    present = set(np.unique(relations).tolist())
    for relation, signature in CORE_RELATIONS.items():
        for term in present.intersection(
            ontology.growth.with_merged(ontology.number(TermKind.RELATION, relation))
        ):
            for name, ends in zip(signature, (edges.subject, edges.object), strict=True):
                if name != THING:
                    yield name, ends[rows[relations == term]]


@handles(api.NEIGHBOURS)
def graph_neighbours(vault: OpenVault, caller: Caller, request: api.NeighboursRequest) -> EdgesReply:
    view = GraphView(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    walk, start = view.served(view.now, request.relations), view.entity(request.entity)
    layers = [walk.newest_first(rows) for rows in walk.spread(start, request.hops)]
    return _page(view, view.now, start, layers, slice(request.offset, request.offset + request.limit))


@handles(api.TIMELINE)
def graph_timeline(vault: OpenVault, caller: Caller, request: api.TimelineRequest) -> EdgesReply:
    view = GraphView(vault, caller.contract, request.workspace, known_at=request.known_at)
    walk, entity = view.served(view.ever, request.relations), view.entity(request.entity)
    rows = walk.hop(np.array([entity]))
    was_ever_true = walk.allowed.corpus.memories.valid_from[walk.versions(rows)] != NEVER
    oldest_first = walk.newest_first(rows[was_ever_true])[::-1]
    return _page(
        view, view.ever, entity, [oldest_first], slice(request.offset, request.offset + request.limit)
    )


@handles(api.PATHS)
def graph_paths(vault: OpenVault, caller: Caller, request: api.PathsRequest) -> PathsReply:
    view = GraphView(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    start, goal = view.entity(request.start), view.entity(request.goal)
    if start == goal:
        raise InvalidInput(f"goal: {request.goal!r} and {request.start!r} are the same entity.")
    walk = view.served(view.now, request.relations)
    found = list(islice(walk.paths(start, goal, request.hops), request.limit))
    describer = EdgeDescriber(view, view.now, [row for rows in found for row in rows])
    paths = (describer.path(view.graph.entities_along(start, rows) or (), rows) for rows in found)
    return PathsReply(paths=tuple(filter(None, paths)), engine=view.engine)


@handles(api.EXPLAIN)
def graph_explain(vault: OpenVault, caller: Caller, request: api.ExplainPathRequest) -> Path:
    view = GraphView(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    rows = [_row_of(view, edge_id) for edge_id in request.edges]
    starts = view.graph.ends_of(np.array(rows[:1])).tolist()
    entities = next(filter(None, (view.graph.entities_along(start, rows) for start in starts)), None)
    if entities is None:
        raise InvalidInput("edges: they are not a path. Each must go on from where the one before it ends.")
    if path := EdgeDescriber(view, view.ever, rows).path(entities, rows):
        return path
    raise _unknown_edge(", ".join(request.edges))


@handles(api.ENTITIES)
def graph_entities(vault: OpenVault, caller: Caller, request: api.EntitiesRequest) -> EntitiesReply:
    view = GraphView(vault, caller.contract, request.workspace, request.as_of, request.known_at)
    edges = view.graph.edges
    rows = view.now.newest_first(view.now.passing(np.arange(len(edges))))
    is_named = np.column_stack((np.ones(len(rows), bool), ~edges.ends_in_value[rows])).ravel()
    ends = np.column_stack((edges.subject[rows], edges.object[rows])).ravel()[is_named]
    entities, firsts, counts = np.unique(ends, return_index=True, return_counts=True)
    shown = np.lexsort((firsts, -counts))[request.offset : request.offset + request.limit]
    described = EdgeDescriber(view, view.now, rows.repeat(2)[is_named][firsts[shown]].tolist()).entities
    connected = (
        Connected(**dict(described[entity]), edges=count)
        for entity, count in zip(entities[shown].tolist(), counts[shown].tolist(), strict=True)
        if entity in described
    )
    return EntitiesReply(entities=tuple(connected), total=len(entities))


def _page(view: GraphView, walk: Walk, entity: int, layers: Sequence[Column], page: slice) -> EdgesReply:
    rows = np.concatenate(layers)
    hops = np.repeat(np.arange(1, len(layers) + 1), [len(layer) for layer in layers])
    described = [*rows[:1].tolist(), *rows[page].tolist()]  # The first names the entity.
    describer = EdgeDescriber(view, walk, described)
    edges = map(describer.edge, rows[page].tolist(), hops[page].tolist())
    return EdgesReply(
        entity=describer.entities.get(entity),
        edges=tuple(filter(None, edges)),
        total=len(rows),
        engine=view.engine,
    )


def _row_of(view: GraphView, edge_id: str) -> int:
    memory_id, _, ordinal = edge_id.partition(".")
    edges, entry = view.graph.edges, view.viewer.find(memory_id)
    for row in view.ever.passing(np.flatnonzero(edges.position == (entry.position if entry else 0))).tolist():
        if str(edges.ordinal[row]) == ordinal:
            return int(row)
    raise _unknown_edge(edge_id)


def _unknown_edge(edge_id: str) -> NotFound:
    return NotFound(f"edges: this workspace has no edge {edge_id}. `memvault graph neighbours` shows ids.")


class _Grown(NamedTuple):
    kind: TermKind
    term: int
    first_row: int
    activated_at: int | None
    stage: TermStage


@handles(api.ONTOLOGY)
def ontology(vault: OpenVault, caller: Caller, request: api.OntologyRequest) -> OntologyReply:
    view = GraphView(vault, caller.contract, request.workspace, known_at=request.known_at)
    grown = [each for kind in TermKind for each in _grown(view, kind)]
    activated = sorted(
        (each for each in grown if each.activated_at), key=lambda each: (each.activated_at, each.first_row)
    )
    merged = [each for each in grown if each.stage is TermStage.MERGED and not each.activated_at]
    in_shadow = [each for each in grown if each.stage is TermStage.SHADOW]
    core = (
        Term(kind=kind, name=name, stage=TermStage.CORE, version=CORE_VERSION)
        for kind, names in CORE_TERMS.items()
        for name in names.values()
    )
    terms = (
        *core,
        *(_described(view, each, version) for version, each in enumerate(activated, CORE_VERSION + 1)),
        *(_described(view, each, None) for each in (*merged, *in_shadow[: request.limit])),
    )
    return OntologyReply(
        version=CORE_VERSION + len(activated), terms=tuple(filter(None, terms)), in_shadow=len(in_shadow)
    )


@handles(api.RENAME_TERM)
def rename_term(vault: OpenVault, caller: Caller, request: api.RenameRequest) -> RulingView:
    view, kind = GraphView(vault, caller.contract, request.workspace), request.kind
    known, target = view.ontology, mask_secrets(request.target)
    name = known.canonical(kind, request.name)
    if plain_name(name) in CORE_TERMS[kind]:
        raise InvalidInput(f"name: {name!r} is in the core, which keeps its names. Merge others into it.")
    if not len(known.growth.rows_using(kind, known.growth.with_merged(known.number(kind, name)))):
        raise NotFound(f"name: no claim uses the {kind} {request.name!r}. See `memvault graph ontology`.")
    if plain_name(known.canonical(kind, target)) == plain_name(name):
        raise InvalidInput(f"target: {target!r} and {request.name!r} are already one.")
    ruling = Ruling(kind=RULING_KIND[kind], name=name, target=target, state=RulingState.PROPOSED)
    subject = ruling_id(vault, view.workspace, ruling)
    with vault.ledger.writing_once("rename", request.workspace, request.idempotency_key) as write:
        earlier = vault.ledger.latest(Ruling, subject)
        # What the owner has turned down comes back only if the owner asks.
        is_new = earlier is None or (caller.contract.is_owner and earlier.record != ruling)
        if is_new and not write.is_repeat:
            write.append(subject, ruling, workspace=view.workspace)
        elif earlier:
            ruling = earlier.record
    return RulingView(id=subject, **dict(ruling))


def _grown(view: GraphView, kind: TermKind) -> Iterator[_Grown]:
    """The most used first."""
    growth = view.ontology.growth
    core = {view.ontology.number(kind, name) for name in CORE_TERMS[kind].values()}
    rows = growth.rows_using(kind)
    terms, firsts, counts = np.unique(growth.column(kind)[rows], return_index=True, return_counts=True)
    first_rows = {int(terms[place]): int(rows[firsts[place]]) for place in np.lexsort((firsts, -counts))}
    merged = {merge.term: merge.into for merge in growth.merges if merge.term in first_rows}
    for term, into in merged.items():
        first_rows.setdefault(into, first_rows[term])
    for term, first_row in first_rows.items():
        if term not in core:
            activated_at = growth.activated_at(kind, term)
            stage = TermStage.ACTIVE if activated_at else TermStage.SHADOW
            yield _Grown(kind, term, first_row, activated_at, TermStage.MERGED if term in merged else stage)


def _described(view: GraphView, grown: _Grown, version: int | None) -> Term | None:
    known, kind = view.ontology, grown.kind
    name = known.spellings.get(grown.term) or view.term_at(grown.first_row, kind)
    if name is None:
        return None
    head = view.vault.ledger.head(grown.activated_at) if grown.activated_at else None
    return Term(
        kind=kind,
        name=name,
        stage=grown.stage,
        witnesses=len(known.growth.witnesses(kind, known.growth.with_merged(grown.term))),
        version=version,
        activated_at=from_micros(head.recorded_at) if head else None,
        merged_into=known.canonical(kind, name) if grown.stage is TermStage.MERGED else None,
    )
