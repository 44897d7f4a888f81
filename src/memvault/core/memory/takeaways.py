"""Each workspace's takeaways with their vectors, so that a prompt need not unseal them all."""

import threading
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.takeaway import Takeaway
from memvault.store.ledger import Ledger

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class WorkspaceTakeaways:
    """They say nothing of who may see a memory, nor of whether it stands."""

    through: int = 0
    by_id: dict[str, Entry[Takeaway]] = field(default_factory=dict)

    @cached_property
    def entries(self) -> list[Entry[Takeaway]]:
        return list(self.by_id.values())

    @cached_property
    def vectors(self) -> Floats:
        """One row for each of `entries`, of which there must be some."""
        return unit_vectors([entry.record for entry in self.entries])

    def nearness_to_earlier(self, places: list[int]) -> list[float]:
        """For each of `entries`, its highest cosine with those at `places` that came before it."""
        if not places:
            return [0.0] * len(self.entries)
        is_earlier = np.array(places) < np.arange(len(self.entries))[:, None]
        return list((self.vectors @ self.vectors[places].T).max(axis=1, initial=0, where=is_earlier))


class TakeawayCatalogue:
    def __init__(self, ledger: Ledger, model: str) -> None:
        self._ledger = ledger
        self._model = model
        self._workspaces: dict[str, WorkspaceTakeaways] = {}
        self._lock = threading.Lock()

    def of(self, workspace: str) -> WorkspaceTakeaways:
        """Call outside a write, which could still be rolled back. What it returns is never changed."""
        with self._lock:
            held = self._workspaces.get(workspace) or WorkspaceTakeaways()
            purged = self._ledger.last_of_kind(Purge, workspace)
            head = max(purged, self._ledger.last_of_kind(Takeaway, workspace))
            if held.through < head:
                held = WorkspaceTakeaways() if held.through < purged else held
                entries = self._ledger.current(Takeaway, workspace, head, held.through)
                changed = {entry.subject: entry for entry in entries if entry.record.model == self._model}
                held = self._workspaces[workspace] = WorkspaceTakeaways(head, held.by_id | changed)
            return held


def unit_vectors(takeaways: list[Takeaway]) -> Floats:
    levels = np.frombuffer(b"".join(each.vector for each in takeaways), np.int8).astype(np.float32)
    rows = levels.reshape(len(takeaways), -1)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)
