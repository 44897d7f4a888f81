"""Each source as it stands, for lists that would otherwise unseal them all."""

import threading
from collections import Counter
from typing import NamedTuple

from memvault.core.sources.api import SourceStanding
from memvault.core.sources.marks import MarkCatalogue
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.source import Source, SourceState
from memvault.features.files.catalogue import FileCatalogue
from memvault.store.ledger import Ledger


class SourceSummary(NamedTuple):
    folded_label: str
    id: str
    standings: tuple[SourceStanding, ...]


class WorkspaceSources(NamedTuple):
    through: int
    by_id: dict[str, Entry[Source]]
    in_order: list[SourceSummary]
    counts: Counter[SourceStanding]

    @property
    def by_state(self) -> dict[SourceState, int]:
        return {state: count for state in SourceState if (count := self.counts[SourceStanding(state)])}


_NONE = WorkspaceSources(0, {}, [], Counter())


class SourceCatalogue:
    def __init__(self, ledger: Ledger) -> None:
        self.files = FileCatalogue(ledger)
        self.marks = MarkCatalogue(ledger)
        self._ledger = ledger
        self._workspaces: dict[str, WorkspaceSources] = {}
        self._lock = threading.Lock()

    def of(self, workspace: str) -> WorkspaceSources:
        """Call outside a write, which could still be rolled back. What it returns is never changed."""
        with self._lock:
            held = self._workspaces.get(workspace) or _NONE
            purged = self._ledger.last_of_kind(Purge, workspace)
            head = max(purged, self._ledger.last_of_kind(Source, workspace))
            if held.through < head:
                held = self._catch_up(_NONE if held.through < purged else held, workspace, head)
                self._workspaces[workspace] = held
            return held

    def _catch_up(self, held: WorkspaceSources, workspace: str, head: int) -> WorkspaceSources:
        changed = {
            entry.subject: entry for entry in self._ledger.current(Source, workspace, head, held.through)
        }
        summaries = [each for each in held.in_order if each.id not in changed]
        summaries += (_summary(source_id, entry.record) for source_id, entry in changed.items())
        counts = Counter(standing for each in summaries for standing in each.standings)
        return WorkspaceSources(head, held.by_id | changed, sorted(summaries), counts)


def _summary(source_id: str, source: Source) -> SourceSummary:
    holds = {
        SourceStanding(source.state): True,
        SourceStanding.ON_HOLD: source.on_hold,
        SourceStanding.REVOKED: source.revoked,
    }
    return SourceSummary(source.label.casefold(), source_id, tuple(each for each in holds if holds[each]))
