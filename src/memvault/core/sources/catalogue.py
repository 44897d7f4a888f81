"""Finding a source or a snapshot, and each source as it stands, for lists that would unseal them all."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from memvault.core.sources.api import (
    SnapshotInfo,
    SourceInfo,
    SourceStanding,
)
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.source import Snapshot, Source, SourceState
from memvault.errors import InvalidInput, NotFound


class SourceSummary(NamedTuple):
    """What a list of sources is sorted and filtered by."""

    folded_label: str
    id: str
    standings: tuple[SourceStanding, ...]


class WorkspaceSources(NamedTuple):
    """The sources of one workspace."""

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


def find_snapshot(vault: OpenVault, source: Entry[Source], sha256_start: str | None) -> SnapshotInfo:
    """Without a SHA-256, the current one. For one that lost some words, what is left of it."""
    wanted, label = (sha256_start or source.record.snapshot).lower(), source.record.label
    if vault.store.snapshots.was_purged(source.subject, wanted):
        purged = vault.store.snapshots.id_of(source.subject, wanted)
        for entry in vault.ledger.children(Snapshot, source.subject):
            if purged in entry.record.stands_for:
                return snapshot_info(vault, entry)
        raise NotFound(f"These bytes of {label} have expired, or were purged with a memory that they held.")
    exact = vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(source.subject, wanted))
    known = [exact] if exact else vault.ledger.children(Snapshot, source.subject)
    matches = [entry for entry in known if entry.record.sha256.startswith(wanted)]
    if len(matches) != 1:
        raise NotFound(f"{label} has {len(matches)} snapshots that start with {wanted!r}.")
    return snapshot_info(vault, matches[0])


def find_source(vault: OpenVault, workspace_name: str, id_or_label: str) -> Entry[Source]:
    workspace = vault.store.workspace_id(workspace_name)
    entry = vault.ledger.latest(Source, id_or_label)
    if entry and entry.workspace == workspace:
        return entry
    label = unicodedata.normalize("NFC", id_or_label)
    matches = [
        e for e in vault.ledger.current(Source, workspace) if label in (e.record.label, e.record.location)
    ]
    if not matches:
        raise NotFound(
            f"The workspace {workspace_name!r} has no source {label!r}. See `memvault source list`."
        )
    if len(matches) > 1:
        ids = ", ".join(match.subject for match in matches)
        raise InvalidInput(f"{len(matches)} sources are called {label!r}. Give one of their ids: {ids}.")
    return matches[0]


def snapshot_info(vault: OpenVault, entry: Entry[Snapshot]) -> SnapshotInfo:
    previous = entry.record.previous
    shown = previous and vault.store.snapshots.shown_sha256(entry.parent or "", previous)
    return SnapshotInfo(**dict(entry.record.but(previous=shown)), recorded_at=entry.recorded_at)


def source_info(vault: OpenVault, entry: Entry[Source]) -> SourceInfo:
    shown = vault.store.snapshots.shown_sha256(entry.subject, entry.record.snapshot)
    return SourceInfo(
        **dict(entry.record.but(snapshot=shown)),
        id=entry.subject,
        version=entry.position,
        recorded_at=entry.recorded_at,
    )
