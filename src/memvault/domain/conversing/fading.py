"""How memories fade. Age is counted in messages, so that a month's silence forgets nothing."""

import math
from typing import NamedTuple, Self

from memvault.domain.conversation import Rating

HALF_LIFE_MESSAGES_MIN = 25
HALF_LIFE_MESSAGES_MAX = 2_000
ARCHIVED_BELOW_RECENCY = 0.5**3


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
