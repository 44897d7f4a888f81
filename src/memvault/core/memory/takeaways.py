"""Each workspace's takeaways with their vectors, so that a prompt need not unseal them all."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memvault.core.vault.state import Changes, Follower
from memvault.domain.entry import Entry
from memvault.domain.takeaway import Takeaway
from memvault.models.catalogue import session_model_version

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class WorkspaceTakeaways:
    """They say nothing of who may see a memory, nor of whether it stands."""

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


def unit_vectors(takeaways: list[Takeaway]) -> Floats:
    levels = np.frombuffer(b"".join(each.vector for each in takeaways), np.int8).astype(np.float32)
    rows = levels.reshape(len(takeaways), -1)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def _advance(held: WorkspaceTakeaways, changes: Changes) -> WorkspaceTakeaways:
    model = session_model_version()
    changed = {entry.subject: entry for entry in changes.of(Takeaway) if entry.record.model == model}
    return WorkspaceTakeaways(held.by_id | changed) if changed else held


takeaways_in = Follower(WorkspaceTakeaways(), _advance)
