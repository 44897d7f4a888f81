"""Merging what other engines propose into the local ranking, whose hits keep their order and scores.

The engines' own scores cannot be compared, so each kind of engine has its places instead: working memory
leads, the graph takes turns with the local hits, and Hindsight comes last.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from memvault.core.search.ranking import SCORE_DECIMALS, Hit, Ranking
from memvault.domain.engines import Engine
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.query import Select
from memvault.text.terms import query_terms

SHARE_OF_PLACES = {Engine.WORKING: 0.5, Engine.GRAPH: 0.5, Engine.HINDSIGHT: 0.2}
"""The most that each may take from the local hits. Places that those leave empty are free."""
SCORE_WITHOUT_NEIGHBOUR = 0.3
SCORE_STEP = 10.0**-SCORE_DECIMALS


@dataclass
class Fusion:
    select: Select
    ranking: Ranking
    proposed: Mapping[Engine, Sequence[Entry[Memory]]]
    placed_by: dict[str, Engine] = field(default_factory=dict)
    """For each memory that another engine gave its place."""

    def hits(self) -> list[Hit]:
        local = self.ranking.hits if Engine.LOCAL in self.select.engines else []
        entries = {entry.subject: entry for entry in chain(*self.proposed.values())}
        if not entries:
            return local
        hits = {hit.memory: hit for hit in local}
        fused: list[Hit] = []
        for memory in self._order(list(hits)):
            if memory in self.placed_by:
                score = round(self._score_after(fused, local), SCORE_DECIMALS)
                parts = {self.placed_by[memory].value: score}
                hits[memory] = Hit(memory, entries[memory].position, score, parts, {}, ())
            fused.append(hits[memory])
        return fused

    def _order(self, local: list[str]) -> list[str]:
        limit = self.select.limit
        leading = self._take(Engine.WORKING, apart_from=[], rivals=len(local))
        own = [memory for memory in local if memory not in leading][: limit - len(leading)]
        linked = self._take(Engine.GRAPH, apart_from=own, rivals=len(own))
        trailing = self._take(Engine.HINDSIGHT, apart_from=own, rivals=len(own))
        kept = self._surest(own, limit - len(self.placed_by))
        turns = (memory for pair in zip_longest(kept, linked) for memory in pair if memory)
        return list(dict.fromkeys((*leading, *turns, *trailing, *local)))

    def _take(self, engine: Engine, apart_from: Sequence[str], rivals: int) -> list[str]:
        proposed = (entry.subject for entry in self.proposed.get(engine, ()))
        new = [memory for memory in proposed if memory not in apart_from and memory not in self.placed_by]
        if not new or not self._has_something_to_add(engine):
            return []
        left = self.select.limit - len(self.placed_by)
        share = min(int(SHARE_OF_PLACES[engine] * self.select.limit), left - 1)  # The best local hit stays.
        taken = new[: max(share, left - rivals, 0)]
        self.placed_by |= dict.fromkeys(taken, engine)
        return taken

    def _has_something_to_add(self, engine: Engine) -> bool:
        hits = self.ranking.hits
        if engine is Engine.HINDSIGHT:
            return bool(hits)  # It returns something for any question, so that alone is no evidence.
        if engine is Engine.WORKING or Engine.LOCAL not in self.select.engines:
            return True
        words = len(query_terms(self.select.text or "").words)
        if hits:
            return len(hits[0].matched) < words  # What one memory answers needs no chain of them.
        return 2 * len(self.ranking.unmentioned) < words  # Or else it names an entity only in passing.

    def _surest(self, local: list[str], count: int) -> list[str]:
        """The best hit and those that another engine agrees on are the last to lose their places."""
        agreed = {*local[:1], *(entry.subject for entry in chain(*self.proposed.values()))}
        kept = sorted(local, key=lambda memory: memory not in agreed)[:count]
        return [memory for memory in local if memory in kept]

    def _score_after(self, before: Sequence[Hit], local: Sequence[Hit]) -> float:
        """Results are ordered by score, so a memory gets the one that holds it in its place."""
        if before:
            return before[-1].score - SCORE_STEP
        return (local[0].score if local else SCORE_WITHOUT_NEIGHBOUR) + SCORE_STEP * len(self.placed_by)
