"""From the session model's chances for each sentence to the marks of an exchange."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memvault.domain.exchange import LASTING, Label, Mark, Sentence, Turn

LASTS_MIN = 0.4
MARK_MIN = 0.3
CONTEXT_MIN = 0.12
"""For an offer or an echo, which counts only beside words of the owner's that last."""
QUESTION_SHARE = 0.7
NEIGHBOURS = 3


class Reading(NamedTuple):
    """What the model makes of one sentence."""

    sentence: Sentence
    chances: dict[Label, float]
    joins: bool

    @property
    def lasts(self) -> float:
        return sum(self.chances.get(label, 0) for label in LASTING)

    @property
    def is_a_trap(self) -> float:
        """The chance that it only looks like a ruling. Telling one does more harm than telling a chore."""
        return sum(self.chances.get(label, 0) for label in (Label.ONCE, Label.IDEA, Label.PASTED))


def marks_of(readings: Sequence[Reading]) -> Iterator[Mark]:
    follows_lasting = False
    for (sentence, chances, joins), weight in zip(readings, _weights(readings), strict=True):
        lasts = weight >= LASTS_MIN
        fitting = (each for each in chances if each is not Label.NONE and (each in LASTING) == lasts)
        label = max(fitting, key=chances.__getitem__)
        least = CONTEXT_MIN if label in (Label.OFFER, Label.ECHO) else MARK_MIN
        if lasts or (
            chances[label] >= least and not (sentence.is_set_apart and sentence.turn is Turn.PROMPT)
        ):
            yield Mark(
                turn=sentence.turn,
                start=sentence.start,
                end=sentence.end,
                label=label,
                weight=round(weight if lasts else chances[label], 3),
                sureness=round(chances[label], 3),
                joins=lasts and follows_lasting and joins,
            )
        follows_lasting = lasts


def _weights(readings: Sequence[Reading]) -> list[float]:
    """The chance that each lasts."""
    return [
        each.lasts * (1 - each.is_a_trap) * _wholeness(readings, index) for index, each in enumerate(readings)
    ]


def _wholeness(readings: Sequence[Reading], index: int) -> float:
    """How far a sentence is its speaker's own statement, by its form and by what stands around it."""
    sentence = readings[index].sentence
    if sentence.is_set_apart or (sentence.turn is Turn.REPLY and sentence.text.endswith(":")):
        return 0
    sides = readings[max(0, index - NEIGHBOURS) : index], readings[index + 1 : index + 1 + NEIGHBOURS]
    within_paste = min(max((each.chances.get(Label.PASTED, 0) for each in side), default=0) for side in sides)
    return (1 - within_paste) * (QUESTION_SHARE if sentence.text.endswith("?") else 1)
