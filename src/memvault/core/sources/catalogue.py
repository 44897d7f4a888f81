"""Each source as it stands, for lists that would otherwise unseal them all."""

from collections import Counter
from typing import NamedTuple

from memvault.core.sources.api import SourceStanding
from memvault.core.vault.state import Changes, Follower
from memvault.domain.entry import Entry
from memvault.domain.source import Source, SourceState


class SourceSummary(NamedTuple):
    folded_label: str
    id: str
    standings: tuple[SourceStanding, ...]


class WorkspaceSources(NamedTuple):
    by_id: dict[str, Entry[Source]]
    in_order: list[SourceSummary]
    counts: Counter[SourceStanding]

    @property
    def by_state(self) -> dict[SourceState, int]:
        return {state: count for state in SourceState if (count := self.counts[SourceStanding(state)])}


def _summary(source_id: str, source: Source) -> SourceSummary:
    holds = {
        SourceStanding(source.state): True,
        SourceStanding.ON_HOLD: source.on_hold,
        SourceStanding.REVOKED: source.revoked,
    }
    return SourceSummary(source.label.casefold(), source_id, tuple(each for each in holds if holds[each]))


def _advance(held: WorkspaceSources, changes: Changes) -> WorkspaceSources:
    changed = {entry.subject: entry for entry in changes.of(Source)}
    if not changed:
        return held
    summaries = [each for each in held.in_order if each.id not in changed]
    summaries += (_summary(source_id, entry.record) for source_id, entry in changed.items())
    counts = Counter(standing for each in summaries for standing in each.standings)
    return WorkspaceSources(held.by_id | changed, sorted(summaries), counts)


sources_in = Follower(WorkspaceSources({}, [], Counter()), _advance)
