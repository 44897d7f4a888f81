"""The graph as an engine of recall. It is walked in process, so no recall ever waits for `graphd`."""

import numpy as np

from memvault.app.graph.opening import open_walk
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.ids import IdKind, id_from_number
from memvault.domain.mentions import possible_names
from memvault.domain.names import Vocabulary
from memvault.projections.graph.trails import best_trails
from memvault.projections.graph.walking import Walk
from memvault.projections.search.terms import query_terms

STARTS_MAX = 4


def propose(vault: OpenVault, viewer: Viewer, workspace_name: str, text: str, limit: int) -> list[str]:
    """Ids of memories, best first. Each trail gives its last memory, and then those that lead to it."""
    graph = vault.graphs.of(vault.store.workspace_id(workspace_name))
    if not len(graph.edges):
        return []
    walk = open_walk(graph, viewer, viewer.gate.allow(viewer.position, viewer.as_of))
    named = _entities_named(walk, viewer.vocabulary, text)
    if not named:
        return []
    of_names = query_terms(" ".join(named.values())).words
    terms = [term for term in query_terms(text).words if term not in of_names]
    rows = dict.fromkeys(row for trail in best_trails(walk, list(named), terms) for row in trail.rows[::-1])
    memories = walk.allowed.corpus.memories.memory[walk.allowed.version[list(rows)[:limit]]]
    return [id_from_number(IdKind.MEMORY, number) for number in memories.tolist()]


def _entities_named(walk: Walk, vocabulary: Vocabulary, question: str) -> dict[int, str]:
    """Only those with an edge that the caller may see, so that a withheld name shadows no shorter one."""
    mentions = list(possible_names(question))
    entities = np.array(
        [walk.graph.numbering.entity(vocabulary.subject(each.text)) for each in mentions], np.int64
    )
    known = np.isin(entities, walk.graph.ends_of(walk.hop(entities)))
    named: dict[int, str] = {}
    taken: set[int] = set()
    for place in np.flatnonzero(known):
        if taken.isdisjoint(mentions[place].words) and len(named) < STARTS_MAX:
            named[int(entities[place])] = mentions[place].text
            taken.update(mentions[place].words)
    return named
