"""The weight of each memory of a conversation, for rankings that would otherwise unseal them all.

It holds no words, and is only ever read through the gate, so a purge leaves nothing here to clear.
"""

import threading
from dataclasses import dataclass, field

import numpy as np

from memvault.domain.conversation import UNRATED, Rating
from memvault.domain.conversing.fading import Weight
from memvault.domain.ids import id_number
from memvault.projections.search.corpus import Corpus
from memvault.projections.search.tables import Column
from memvault.store.ledger import Ledger

CONVERSATIONS_HELD = 256
_LAST_NUMBER = np.iinfo(np.uint64).max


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
