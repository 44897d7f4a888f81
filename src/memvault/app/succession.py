"""The latest word wins: whatever has replaced a hit is put before it, however the link was made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from memvault.app.views import Viewer
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.replacing import is_replaced_for
from memvault.projections.search.ranking import SCORE_DECIMALS, Hit

UPDATE_MARGIN = 0.001


def latest_first(
    viewer: Viewer, question: str, hits: Sequence[Hit], is_served: Callable[[Entry[Memory]], bool]
) -> list[Hit]:
    """`hits` may hold what has ended, which only leads to its successor."""
    own, placed = {hit.memory: hit for hit in hits}, dict[str, Hit]()
    for hit in hits:
        entry = viewer.ledger.at_any(MEMORY_KINDS, hit.position)
        later = [each for each in _later_words(viewer, entry, question) if is_served(each)] if entry else []
        for steps, each in reversed(list(enumerate(later, start=1))):
            successor = own.get(each.subject) or Hit(each.subject, each.position, 0, {}, {}, ())
            placed.setdefault(each.subject, _above(successor, hit, steps))
        if entry and is_served(entry):
            placed.setdefault(hit.memory, hit)
    return list(placed.values())


def _later_words(viewer: Viewer, entry: Entry[Memory], question: str) -> Iterator[Entry[Memory]]:
    for later in viewer.later_words(entry):
        if not is_replaced_for(entry.record, question):
            return
        yield (entry := later)


def _above(successor: Hit, earlier: Hit, steps: int) -> Hit:
    score = round(earlier.score + steps * UPDATE_MARGIN, SCORE_DECIMALS)
    lift = round(successor.parts.get("update", 0) + score - successor.score, SCORE_DECIMALS)
    return replace(successor, score=score, parts=successor.parts | {"update": lift}, updates=earlier.memory)
