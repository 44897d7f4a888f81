"""The latest word wins: whatever has replaced a hit is put before it, however the link was made."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memvault.app.views import Viewer
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.projections.search.ranking import SCORE_DECIMALS, UPDATE_MARGIN, Hit


def latest_first(
    viewer: Viewer, hits: Sequence[Hit], is_served: Callable[[Entry[Memory]], bool]
) -> list[Hit]:
    """`hits` may hold what has ended, which only leads to its successor."""
    own, placed = {hit.memory: hit for hit in hits}, dict[str, Hit]()
    for hit in hits:
        entry = viewer.ledger.at_any(MEMORY_KINDS, hit.position)
        later = [each for each in viewer.later_words(entry) if is_served(each)] if entry else []
        for steps, each in reversed(list(enumerate(later, start=1))):
            successor = own.get(each.subject) or Hit(each.subject, each.position, 0, {}, {}, ())
            placed.setdefault(each.subject, _above(successor, hit, steps))
        if entry and is_served(entry):
            placed.setdefault(hit.memory, hit)
    return list(placed.values())


def _above(successor: Hit, earlier: Hit, steps: int) -> Hit:
    score = round(earlier.score + steps * UPDATE_MARGIN, SCORE_DECIMALS)
    lift = round(successor.parts.get("update", 0) + score - successor.score, SCORE_DECIMALS)
    return replace(successor, score=score, parts=successor.parts | {"update": lift}, updates=earlier.memory)
