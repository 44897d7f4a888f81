"""Episodes, and what their outcomes teach about memories. None of it bears on whether a memory is true."""

from collections.abc import Hashable
from enum import StrEnum
from typing import Self

from pydantic import AwareDatetime

from memvault.domain.captions import usefulness_caption
from memvault.domain.claim import Claim
from memvault.domain.entry import Record
from memvault.domain.memory import Memory
from memvault.domain.names import plain_value
from memvault.text.named_times import mentions_time

PRIOR_EPISODES = 2
"""A memory starts as if it had been in this many episodes that told nothing."""
EPISODES_AVERAGED = 12
"""Beyond this many, older ones fade, so that a long record can still be overturned."""
PROMOTION_SUCCESSES_MIN = 3
PROMOTION_SCORE_MIN = 0.5
DEMOTION_SCORE = 0.25
GAIN_WEIGHT, LOSS_WEIGHT = 0.1, 0.3
"""A success is shared with the bystanders that were served too. In a failure, none of them helped."""
PROMOTION_WEIGHT = 0.05


class EpisodeOutcome(StrEnum):
    """How an episode ended."""

    SUCCESS = "success"
    FAILURE = "failure"


class Episode(Record):
    """One attempt at a task. Its parent is the token that opened it."""

    entry_kind = "episode"

    task: str
    opened_by: str
    opened_at: AwareDatetime
    outcome: EpisodeOutcome | None = None
    served: tuple[str, ...] = ()
    """Written with the outcome. Until then they are in the read log, since recall appends nothing."""
    credited: tuple[str, ...] = ()
    """Those of them that gained or lost."""


class Usefulness(Record):
    """How a memory has fared in episodes. That memory is its subject, so it is purged with it."""

    entry_kind = "usefulness"

    successes: int = 0
    failures: int = 0
    score: float = 0
    """The running mean of its outcomes, from -1 to 1."""
    promoted: bool = False

    def after(self, outcome: EpisodeOutcome) -> Self:
        helped = outcome is EpisodeOutcome.SUCCESS
        weight = min(self.successes + self.failures + 1 + PRIOR_EPISODES, EPISODES_AVERAGED)
        score = round(self.score + ((1 if helped else -1) - self.score) / weight, 6)
        return self.but(
            successes=self.successes + helped,
            failures=self.failures + (not helped),
            score=score,
            promoted=self.promoted and score >= DEMOTION_SCORE,
        )

    def __str__(self) -> str:
        return usefulness_caption(self.score, self.successes, self.failures, self.promoted)

    @property
    def keeps_helping(self) -> bool:
        return self.successes >= PROMOTION_SUCCESSES_MIN and self.score >= PROMOTION_SCORE_MIN

    @property
    def lift(self) -> float:
        """What it adds to the memory's score in a ranking."""
        return (
            GAIN_WEIGHT if self.score > 0 else LOSS_WEIGHT
        ) * self.score + PROMOTION_WEIGHT * self.promoted


class Fold(Record):
    """A note that a passage has duplicates. Of those that a question finds, one is served for all."""

    entry_kind = "fold"


def likeness(memory: Memory) -> Hashable | None:
    """Duplicates share this. A claim has none, since its restatements are merged already.

    It goes by wording, not meaning: "on Fridays" and "on Mondays" have nearly the same vector.
    """
    if isinstance(memory, Claim):
        return None
    words = plain_value(memory.text).rstrip(".!")
    day = memory.said_at.date() if memory.said_at and mentions_time(words) else None
    return words, plain_value(memory.evidence[0].locator.section or ""), memory.speaker, day
