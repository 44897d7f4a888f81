"""Which sentences of two passages are compared, and for which questions a replaced one counts."""

from itertools import product

from memvault.domain.memory import Memory
from memvault.text.named_times import asks_for_the_former, named_period
from memvault.text.prose import folded, sentences, stems, words

NEAREST_COMPARED = 4
PASSAGES_COMPARED = 2
LARGE_WORKSPACE_ROWS = 20_000
"""Beyond this, a passage is compared with its nearest alone."""
LIKELY_OF_PASSAGES_MIN = 0.5
"""Higher, since their sentences were picked for being alike."""


def closest_sentences(earlier: str, later: str) -> tuple[int, int] | None:
    """The number of a sentence in each: the two that share the most, among those that the other lacks."""
    old, new = _own_sentences(earlier, later), _own_sentences(later, earlier)

    def likeness(pair: tuple[int, int]) -> tuple[float, int]:
        one, other = old[pair[0]], new[pair[1]]
        return len(one & other) ** 2 / len(one | other), min(len(one), len(other))

    return max(product(old, new), key=likeness, default=None)


def _own_sentences(text: str, other: str) -> dict[int, frozenset[str]]:
    repeated = [words(each) for each in sentences(other)]
    own = {n: stems(each) for n, each in enumerate(sentences(text)) if words(each) not in repeated}
    return {number: held for number, held in own.items() if held}


def is_replaced_for(memory: Memory, question: str) -> bool:
    """False if the question is about a passage's own time, or about another of the matters that it holds."""
    link = memory.replacement
    if link is None or link.sentence is None:
        return True
    period = named_period(folded(question))
    if asks_for_the_former(folded(question)) or (period and memory.said_at and period.holds(memory.said_at)):
        return False
    asked = stems(question)
    shared = {number: len(asked & stems(each)) for number, each in enumerate(sentences(memory.text))}
    return shared.get(link.sentence) == max(shared.values())
