"""The weight of each memory of a conversation, for rankings that would otherwise unseal them all.

It holds no words, and is only ever read through the gate, so a purge leaves nothing here to clear.

The index's match by meaning and by words, weighed with importance and recency.

How memories fade. Age is counted in messages, so that a month's silence forgets nothing.
"""

import math
import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from memvault.core.search.corpus import Corpus
from memvault.core.search.gate import Allowed
from memvault.core.search.ranking import (
    KEYWORD_WEIGHT_WITHOUT_VECTOR,
    LITERAL_WEIGHT,
    MEANING_WEIGHT,
    SCORE_DECIMALS,
    best_first,
    leading_rows,
)
from memvault.core.search.segment import Column
from memvault.core.search.signals import NO_VECTOR, first_vectors, match_keywords, match_meaning, meaning_of
from memvault.domain.conversation import UNRATED, Rating
from memvault.domain.entry import id_number
from memvault.store.ledger import Ledger
from memvault.text.terms import query_terms

HALF_LIFE_MESSAGES_MIN = 25
HALF_LIFE_MESSAGES_MAX = 2_000
ARCHIVED_BELOW_RECENCY = 0.5**3

CONVERSATIONS_HELD = 256
_LAST_NUMBER = np.iinfo(np.uint64).max

KEYWORD_WEIGHT = 0.12
"""Lower than in documents: a turn of talk has few words, and shares one with much by accident."""
IMPORTANCE_WEIGHT = 0.25
RECENCY_WEIGHT = 0.08
REPEAT_WEIGHT = 0.4
REPEAT_COSINE_MIN = 0.5
RELEVANCE_MIN = 0.13
ARCHIVED_RELEVANCE_MIN = 0.36
SHORTLIST = 300
ENDED_MAX = 2
ENDED_COSINE_MIN = 0.25


class Weight(NamedTuple):
    importance: float
    message: int
    half_life: float
    """In messages. That of a standing memory is infinite."""

    @classmethod
    def of(cls, rating: Rating) -> Self:
        importance = rating.verdict.importance
        half_life = max(HALF_LIFE_MESSAGES_MIN, HALF_LIFE_MESSAGES_MAX * importance**2)
        return cls(importance, rating.message, math.inf if rating.verdict.type.is_standing else half_life)

    def recency(self, messages: int) -> float:
        return math.pow(0.5, (messages - self.message) / self.half_life)

    def is_archived(self, messages: int) -> bool:
        return self.recency(messages) < ARCHIVED_BELOW_RECENCY


@dataclass(frozen=True)
class Weights:
    """In the order of the memories' numbers. The last is that of whatever has no rating."""

    through: int = 0
    numbers: Column = field(default_factory=lambda: np.array([_LAST_NUMBER], np.uint64))
    weights: Column = field(default_factory=lambda: np.array([Weight.of(UNRATED)]))

    def by_row(self, corpus: Corpus) -> Column:
        """A column for each field of `Weight`, in the order of the index."""

        def look_up() -> Column:
            numbers = np.zeros(len(corpus.rows), np.uint64)
            numbers[corpus.memory_row] = corpus.memories.memory
            places = self.numbers.searchsorted(numbers)
            return np.ascontiguousarray(self.weights[np.where(self.numbers[places] == numbers, places, -1)].T)

        return corpus.remembered(("weights", self.through), look_up)

    def extended(self, new: dict[int, Weight], through: int) -> "Weights":
        numbers = np.array(sorted(new), np.uint64)
        weights = np.array([new[number] for number in sorted(new)]).reshape(-1, len(Weight._fields))
        places = self.numbers.searchsorted(numbers)
        return Weights(
            through,
            np.insert(self.numbers, places, numbers),
            np.insert(self.weights, places, weights, axis=0),
        )


class WeightCatalogue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._workspaces: dict[str, Weights] = {}
        self._lock = threading.Lock()

    def of(self, workspace: str) -> Weights:
        """Call outside a write, which could still be rolled back."""
        with self._lock:
            held = self._workspaces.pop(workspace, None) or Weights()
            if held.through < (head := self._ledger.last_of_kind(Rating, workspace)):
                ratings = self._ledger.first_versions(Rating, workspace, head, held.through)
                held = held.extended(
                    {id_number(each.subject): Weight.of(each.record) for each in ratings}, head
                )
            self._workspaces[workspace] = held
            if len(self._workspaces) > CONVERSATIONS_HELD:
                del self._workspaces[next(iter(self._workspaces))]
            return held


class Scored(NamedTuple):
    position: int
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return round(sum(self.parts.values()), SCORE_DECIMALS)


class Weighing:
    """One query against what the gate allows, in a conversation that has had this many messages."""

    def __init__(
        self, allowed: Allowed, weights: Weights, messages: int, query: str, vector: bytes | None
    ) -> None:
        self._inherited: dict[int, float] = {}
        self._allowed, self._query, self._vector = allowed, query, vector
        self._importance, said_in, half_life = weights.by_row(allowed.corpus)
        self._recency = np.exp2((said_in - messages).clip(max=0) / half_life)
        self._is_standing = np.isinf(half_life)

    def nearest_ended(self, ever: Allowed) -> list[tuple[int, float]]:
        """The position and cosine of the few memories nearest to the query that are true no more."""
        rows = np.flatnonzero(ever.mask & ~self._allowed.mask)[::-1]
        cosine = meaning_of(ever, rows, self._vector) if len(rows) else np.zeros(0)
        best = np.argsort(-cosine, kind="stable")[:ENDED_MAX]
        return [
            (ever.entry_position(rows[i]), float(cosine[i])) for i in best if cosine[i] >= ENDED_COSINE_MIN
        ]

    def inherit(self, entry_position: int, cosine: float) -> None:
        """Call before ranking. A question that the old fact would have answered is one for the new."""
        self._inherited.setdefault(self._row_of(entry_position), cosine)

    def relevant(self, count: int, *, with_archived: bool) -> list[Scored]:
        """Without `with_archived`, such a memory must be just what the query is about."""
        is_archived = (self._recency < ARCHIVED_BELOW_RECENCY) & (not with_archived)
        floor = np.where(is_archived, ARCHIVED_RELEVANCE_MIN, RELEVANCE_MIN)
        rows = self._leaders(self._score, self._relevance >= floor, max(count, SHORTLIST))
        return self._varied(rows, count)

    def foremost(self, count: int, importance_min: float) -> list[Scored]:
        """The standing memories that matter most, whatever is asked. Of equals, the latest."""
        rows = np.flatnonzero(self._allowed.mask & self._is_standing & (self._importance >= importance_min))
        return [
            self._scored(row) for row in rows[np.argsort(self._importance[rows], kind="stable")][::-1][:count]
        ]

    def nearest(self, count: int, *, standing: bool) -> list[Scored]:
        """By relevance alone, among the memories that stand or among those that fade."""
        return list(map(self._scored, self._leaders(self._relevance, self._is_standing == standing, count)))

    def parts_of(self, entry_position: int) -> dict[str, float]:
        return self._scored(self._row_of(entry_position)).parts

    def _row_of(self, entry_position: int) -> int:
        corpus = self._allowed.corpus
        return int(corpus.memory_row[corpus.memories.position.searchsorted(entry_position)])

    @cached_property
    def _matches(self) -> dict[str, Column]:
        if not (self._query and self._allowed.count):
            return {"meaning": np.zeros(len(self._importance))}
        keywords = match_keywords(self._allowed, query_terms(self._query))
        cosine = match_meaning(self._allowed, self._vector)
        for row, inherited in self._inherited.items():
            cosine[row] = max(cosine[row], inherited)
        keyword_weight = np.where(cosine == NO_VECTOR, KEYWORD_WEIGHT_WITHOUT_VECTOR, KEYWORD_WEIGHT)
        return {
            "meaning": MEANING_WEIGHT * cosine.clip(0),
            "keywords": keyword_weight * keywords.strength,
            "exact": LITERAL_WEIGHT * keywords.literals,
        }

    @cached_property
    def _parts(self) -> dict[str, Column]:
        return self._matches | {
            "importance": IMPORTANCE_WEIGHT * self._importance,
            "recency": RECENCY_WEIGHT * self._recency,
        }

    @cached_property
    def _relevance(self) -> Column:
        return sum(self._matches.values(), np.zeros(len(self._importance)))

    @property
    def _score(self) -> Column:
        score: Column = self._relevance + self._parts["importance"] + self._parts["recency"]
        return score

    def _leaders(self, score: Column, wanted: Column, count: int) -> Column:
        """The best first."""
        if not self._allowed.count:
            return np.zeros(0, np.int64)
        rows = leading_rows(self._allowed, np.where(wanted & self._allowed.mask, score, -np.inf), count)
        return rows[best_first(self._allowed, rows, score[rows])]

    def _varied(self, rows: Column, count: int) -> list[Scored]:
        """Each loses for those like it that came before, so that one theme cannot fill a budget."""
        vectors = first_vectors(self._allowed, rows).astype(np.float32)
        score, repeat = self._score[rows], np.zeros(len(rows))
        chosen = []
        for _ in range(min(count, len(rows))):
            best = int(np.argmax(score + repeat))
            chosen.append(self._scored(rows[best], repeat=float(repeat[best])))
            repeat -= REPEAT_WEIGHT * (vectors @ vectors[best] - REPEAT_COSINE_MIN).clip(0)
            score[best] = -np.inf
        return chosen

    def _scored(self, row: int, **further: float) -> Scored:
        parts = {name: float(part[row]) for name, part in self._parts.items()} | further
        rounded = {name: round(part, SCORE_DECIMALS) for name, part in parts.items() if part}
        return Scored(self._allowed.entry_position(row), rounded)
