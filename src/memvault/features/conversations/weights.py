"""What a conversation adds to the ranker: a profile, and each memory's importance and recency.

Age is counted in messages, so that a month's silence forgets nothing. The weights hold no words, and are only
ever read through the gate.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from memvault.core.search.corpus import Corpus
from memvault.core.search.gate import Allowed
from memvault.core.search.ranking import Hit, Profile, Ranker
from memvault.core.search.segment import Column
from memvault.core.search.signals import (
    best_first,
    leading_rows,
    meaning_of,
)
from memvault.core.vault.state import Changes, Follower
from memvault.domain.conversation import UNRATED, Rating
from memvault.domain.entry import id_number

HALF_LIFE_MESSAGES_MIN = 25
HALF_LIFE_MESSAGES_MAX = 2_000
ARCHIVED_BELOW_RECENCY = 0.5**3

PROFILE = Profile(keyword_weight=0.12, keyword_strength_max=math.inf)
"""Words count for less than in a recall: a turn of talk has few, and shares one with much by accident."""
IMPORTANCE_WEIGHT = 0.25
RECENCY_WEIGHT = 0.08
RELEVANCE_MIN = 0.13
ARCHIVED_RELEVANCE_MIN = 0.36
SHORTLIST = 300
ENDED_MAX = 2
ENDED_COSINE_MIN = 0.25

_LAST_NUMBER = np.iinfo(np.uint64).max


class Weight(NamedTuple):
    """How much one memory matters, and how fast it fades."""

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
    """Those of one conversation, for rankings that would otherwise unseal every rating.

    They are in the order of the memories' numbers. The last is that of whatever has no rating.
    """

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

    def extended(self, changes: Changes) -> "Weights":
        ratings = list(
            changes.store.ledger.first_versions(Rating, changes.workspace, changes.through, changes.after)
        )
        if not ratings:
            return self
        new = {id_number(each.subject): Weight.of(each.record) for each in ratings}
        numbers = np.array(sorted(new), np.uint64)
        places = self.numbers.searchsorted(numbers)
        return Weights(
            ratings[-1].position,
            np.insert(self.numbers, places, numbers),
            np.insert(self.weights, places, [new[number] for number in sorted(new)], axis=0),
        )


weights_in = Follower(Weights(), Weights.extended)


def nearest_ended(current: Allowed, ever: Allowed, vector: bytes | None) -> list[tuple[int, float]]:
    """The position and cosine of the few memories nearest to a query that are true no more."""
    rows = np.flatnonzero(ever.mask & ~current.mask)[::-1]
    cosine = meaning_of(ever, rows, vector) if len(rows) else np.zeros(0)
    best = np.argsort(-cosine, kind="stable")[:ENDED_MAX]
    return [(ever.entry_position(rows[i]), float(cosine[i])) for i in best if cosine[i] >= ENDED_COSINE_MIN]


class Weighing:
    """One query against what the gate allows, in a conversation that has had this many messages."""

    def __init__(
        self,
        allowed: Allowed,
        weights: Weights,
        messages: int,
        query: str,
        vector: bytes | None,
        inherited: Mapping[int, float],
    ) -> None:
        """`inherited` has, by ledger position, the cosine of an ended memory that this one has replaced."""
        self._allowed = allowed
        self._importance, said_in, half_life = weights.by_row(allowed.corpus)
        self._recency = np.exp2((said_in - messages).clip(max=0) / half_life)
        self._is_standing = np.isinf(half_life)
        priors = {
            "importance": IMPORTANCE_WEIGHT * self._importance,
            "recency": RECENCY_WEIGHT * self._recency,
        }
        by_row = {allowed.row_of(position): cosine for position, cosine in inherited.items()}
        self._ranker = Ranker(
            allowed, query if allowed.count else "", lambda _: vector, PROFILE, priors, by_row
        )

    def relevant(self, count: int, *, with_archived: bool) -> list[Hit]:
        """Without `with_archived`, such a memory must be just what the query is about."""
        ranker = self._ranker
        is_archived = (self._recency < ARCHIVED_BELOW_RECENCY) & (not with_archived)
        is_relevant = ranker.match >= np.where(is_archived, ARCHIVED_RELEVANCE_MIN, RELEVANCE_MIN)
        score = sum(ranker.priors.values(), ranker.match)
        return ranker.varied(self._leaders(score, is_relevant, max(count, SHORTLIST)), count)

    def foremost(self, count: int, importance_min: float) -> list[Hit]:
        """The standing memories that matter most, whatever is asked. Of equals, the latest."""
        rows = np.flatnonzero(self._allowed.mask & self._is_standing & (self._importance >= importance_min))
        return self._hits(rows[np.argsort(self._importance[rows], kind="stable")][::-1][:count])

    def nearest(self, count: int, *, standing: bool) -> list[Hit]:
        """By relevance alone, among the memories that stand or among those that fade."""
        return self._hits(self._leaders(self._ranker.match, self._is_standing == standing, count))

    def parts_of(self, entry_position: int) -> dict[str, float]:
        return self._hits(np.array([self._allowed.row_of(entry_position)]))[0].parts

    def _leaders(self, score: Column, wanted: Column, count: int) -> Column:
        """The best first."""
        if not self._allowed.count:
            return np.zeros(0, np.int64)
        rows = leading_rows(self._allowed, np.where(wanted, score, -np.inf), count)
        return rows[best_first(self._allowed, rows, score[rows])]

    def _hits(self, rows: Column) -> list[Hit]:
        return self._ranker.hits(self._ranker.candidates(rows))
