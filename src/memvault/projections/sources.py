"""Each source's label and standing, for lists that would otherwise unseal them all."""

import threading
from collections import Counter
from typing import NamedTuple

from memvault.domain.forgetting import Purge
from memvault.domain.source import Source, SourceState
from memvault.protocol.browsing import SourceStanding
from memvault.store.ledger import Ledger


class SourceSummary(NamedTuple):
    folded_label: str
    id: str
    standings: tuple[SourceStanding, ...]


class WorkspaceSources(NamedTuple):
    through: int
    in_order: list[SourceSummary]
    counts: Counter[SourceStanding]

    @property
    def by_state(self) -> dict[SourceState, int]:
        return {state: count for state in SourceState if (count := self.counts[SourceStanding(state)])}


class SourceCatalogue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._workspaces: dict[str, WorkspaceSources] = {}
        self._lock = threading.Lock()

    def of(self, workspace: str) -> WorkspaceSources:
        """Call outside a write, which could still be rolled back. What it returns is never changed."""
        with self._lock:
            held = self._workspaces.get(workspace) or WorkspaceSources(0, [], Counter())
            purged = self._ledger.last_of_kind(Purge, workspace)
            head = max(purged, self._ledger.last_of_kind(Source, workspace))
            if held.through < head:
                after, kept = (0, []) if held.through < purged else (held.through, held.in_order)
                summaries = {summary.id: summary for summary in kept}
                for entry in self._ledger.current(Source, workspace, head, after):
                    summaries[entry.subject] = _summary(entry.subject, entry.record)
                counts = Counter(standing for each in summaries.values() for standing in each.standings)
                held = self._workspaces[workspace] = WorkspaceSources(
                    head, sorted(summaries.values()), counts
                )
            return held


def _summary(source_id: str, source: Source) -> SourceSummary:
    holds = {
        SourceStanding(source.state): True,
        SourceStanding.ON_HOLD: source.on_hold,
        SourceStanding.REVOKED: source.revoked,
    }
    return SourceSummary(source.label.casefold(), source_id, tuple(each for each in holds if holds[each]))
