"""Putting words to the edges that a walk has chosen. Only these are unsealed."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from memvault.app.graph.sight import Sight
from memvault.domain.attestation import Attestation
from memvault.domain.freshness import Freshness
from memvault.domain.ontology import CORE_RELATIONS, NOTE, RELATED_TO, THING, VALUE, TermKind
from memvault.projections.graph.walking import Walk
from memvault.projections.search.tables import Column
from memvault.protocol.graph import Edge, Entity, Path
from memvault.protocol.memories import MemoryView


class Describer:
    def __init__(self, sight: Sight, walk: Walk, rows: Sequence[int]) -> None:
        self._sight = sight
        self._edges = edges = sight.graph.edges
        self.entities: dict[int, Entity] = {}
        """Each is spelt as in the first row that names it."""
        types = _types(sight, walk, np.unique(sight.graph.ends_of(np.array(rows, np.int64))))
        for row in rows:
            if unsealed := sight.unseal(row):
                link, subject, far_end = unsealed.named, int(edges.subject[row]), int(edges.object[row])
                far_type = VALUE if unsealed.link.ends_in_value else types.get(far_end, THING)
                self.entities.setdefault(subject, Entity(name=link.subject, type=types.get(subject, THING)))
                self.entities.setdefault(far_end, Entity(name=link.object, type=far_type))

    def edge(self, row: int, hop: int) -> Edge | None:
        sight, edges = self._sight, self._edges
        if (unsealed := sight.unseal(row)) is None:
            return None
        viewer, memory_id = sight.viewer, unsealed.entry.subject
        # An attestation names tokens, and says whether the claim met a rival, withheld or not.
        attested = viewer.gate.contract.is_owner and viewer.ledger.latest(
            Attestation, memory_id, viewer.position
        )
        return Edge(
            id=f"{memory_id}.{edges.ordinal[row]}",
            subject=self.entities[int(edges.subject[row])],
            predicate=unsealed.link.predicate,
            relation=sight.ontology.active_name(TermKind.RELATION, unsealed.link.predicate) or RELATED_TO,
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


def _types(sight: Sight, walk: Walk, entities: Column) -> dict[int, str]:
    """A type that a claim gives comes before one that is implied, and being a note comes last."""
    edges, rows = sight.graph.edges, walk.hop(entities)
    implied = sorted(_implied_types(sight, rows), key=lambda each: each[0] != NOTE)
    types = {entity: name for name, typed in implied for entity in np.intersect1d(typed, entities).tolist()}
    typing = rows[(edges.entity_type[rows] != 0) & np.isin(edges.subject[rows], entities)]
    for row in walk.newest_first(typing)[::-1].tolist():
        given = sight.term_at(row, TermKind.TYPE)
        if given and (name := sight.ontology.active_name(TermKind.TYPE, given)):
            types[int(edges.subject[row])] = name
    return types


def _implied_types(sight: Sight, rows: Column) -> Iterator[tuple[str, Column]]:
    edges, ontology, relations = sight.graph.edges, sight.ontology, sight.graph.edges.relation[rows]
    present = set(np.unique(relations).tolist())
    for relation, signature in CORE_RELATIONS.items():
        for term in present.intersection(
            ontology.growth.with_merged(ontology.number(TermKind.RELATION, relation))
        ):
            for name, ends in zip(signature, (edges.subject, edges.object), strict=True):
                if name != THING:
                    yield name, ends[rows[relations == term]]
