"""The graph as an engine of recall: from what a question names, along the memories that hold its other words.

It is walked in process, so no recall ever waits for `graphd`.
"""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from memvault.core.memory.links import NAME_WORDS_MAX
from memvault.core.memory.views import Viewer
from memvault.core.search.segment import Column
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import IdKind, id_from_number
from memvault.domain.names import Vocabulary
from memvault.features.graph.index import graph_in
from memvault.features.graph.walks import Walk, open_walk
from memvault.text.lexicon import FUNCTION_WORDS
from memvault.text.terms import query_terms

WORDS_READ_MAX = 80

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTERS = rf"[^\W{_UNSPACED}]+"
_WORD = re.compile(rf"[{_UNSPACED}]|[#@]?{_LETTERS}(?:[./-]{_LETTERS})*(?:\+\+|#)?")

STARTS_MAX = 4
HOPS = 3
BEAM = 24
TERMS_MAX = 32
COVERAGE_MIN = 1 / 3


class Mention(NamedTuple):
    """A stretch of a question that might be a name."""

    text: str
    words: range


def possible_names(question: str) -> Iterator[Mention]:
    """The longest first. In a script without spaces, each character counts as a word."""
    words = list(_WORD.finditer(question))[:WORDS_READ_MAX]
    for length in range(NAME_WORDS_MAX, 0, -1):
        for first in range(len(words) - length + 1):
            stretch = words[first : first + length]
            # `Will` and `IT` can be names, but not as the word that a question starts with.
            if any(word[0] not in FUNCTION_WORDS for word in stretch) and (
                first or length > 1 or stretch[0][0].lower() not in FUNCTION_WORDS or stretch[0][0].isupper()
            ):
                yield Mention(question[stretch[0].start() : stretch[-1].end()], range(first, first + length))


def propose(vault: OpenVault, viewer: Viewer, workspace_name: str, text: str, limit: int) -> list[str]:
    """Ids of memories, best first. Each trail gives its last memory, and then those that lead to it."""
    graph = graph_in(vault, vault.store.workspace_id(workspace_name))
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


class Trail(NamedTuple):
    """A way from a named entity that may answer the question."""

    entities: tuple[int, ...]
    rows: tuple[int, ...] = ()
    """Of the search index: the memories that it passes through."""
    covered: int = 0
    """A bit for each of the question's terms that one of them holds."""
    has_just_gained: bool = False

    @property
    def rank(self) -> tuple[int, int]:
        return -self.covered.bit_count(), len(self.rows)


def best_trails(walk: Walk, starts: Sequence[int], terms: Sequence[int]) -> list[Trail]:
    corpus, terms = walk.allowed.corpus, terms[:TERMS_MAX]
    held = np.zeros(len(corpus.rows), np.int64)
    for bit, term in enumerate(terms):
        held[corpus.rows_holding(term)[0]] |= 1 << bit
    trails, found = [Trail((start,)) for start in starts], []
    for _ in range(HOPS):
        longer = sorted(
            (each for trail in trails for each in _steps(walk, trail, held)), key=attrgetter("rank")
        )
        found += [each for each in longer if each.has_just_gained]
        trails = [each for each in longer if len(each.entities) > len(each.rows)][:BEAM]
    return sorted(
        (each for each in found if each.covered.bit_count() >= COVERAGE_MIN * len(terms)),
        key=attrgetter("rank"),
    )


def _steps(walk: Walk, trail: Trail, held: Column) -> Iterator[Trail]:
    """Along an edge; or into the note of this name, where the trail ends."""
    here, edges = trail.entities[-1], walk.graph.edges
    along = walk.newest_first(walk.hop(np.array([here])))
    far_ends = np.where(edges.subject[along] == here, edges.object[along], edges.subject[along])
    is_onward = ~np.isin(far_ends, trail.entities)
    far_ends, edge_rows = far_ends[is_onward], walk.allowed.corpus.memory_row[walk.versions(along[is_onward])]
    rows = np.concatenate((edge_rows, _memories_of_note(walk, here)))
    gains = np.bitwise_count(held[rows] & ~trail.covered).astype(np.int64)
    for place in np.argsort(-gains, kind="stable")[:BEAM].tolist():
        entities = (*trail.entities, *far_ends[place : place + 1].tolist())
        row = int(rows[place])
        yield Trail(entities, (*trail.rows, row), trail.covered | int(held[row]), bool(gains[place]))


def _memories_of_note(walk: Walk, entity: int) -> Column:
    notes, allowed = walk.graph.notes, walk.allowed
    sources = np.unique(notes.source[(notes.entity == entity) & (notes.position <= allowed.position)])
    if not len(sources):
        return np.zeros(0, np.int64)
    rows = np.unique(allowed.corpus.memory_row[np.isin(allowed.corpus.memories.source, sources)])
    passed: Column = rows[allowed.mask[rows]]
    return passed
