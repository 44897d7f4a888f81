"""Sources, their lineage, and their exact original bytes."""

import unicodedata
from itertools import islice

from memvault.app.dispatch import handles
from memvault.app.recording import standing_passages
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry
from memvault.domain.errors import InvalidInput, NotFound
from memvault.domain.source import Snapshot, Source
from memvault.protocol.sources import (
    LIST_SOURCES,
    SHOW_SOURCE,
    ListSourcesReply,
    ListSourcesRequest,
    OriginalRequest,
    SnapshotInfo,
    SourceInfo,
    SourceReply,
    SourceRequest,
)
from memvault.store.database import explained_storage_errors


@handles(LIST_SOURCES)
def list_sources(vault: OpenVault, caller: Caller, request: ListSourcesRequest) -> ListSourcesReply:
    entries = vault.ledger.current(Source, vault.store.workspace_id(request.workspace), after=request.after)
    page = list(islice(entries, request.limit))
    return ListSourcesReply(
        sources=tuple(source_info(vault, entry) for entry in page),
        next=page[-1].position if len(page) == request.limit else None,
    )


@handles(SHOW_SOURCE)
def show_source(vault: OpenVault, caller: Caller, request: SourceRequest) -> SourceReply:
    source = find_source(vault, request.workspace, request.source)
    return SourceReply(
        source=source_info(vault, source),
        snapshots=tuple(_snapshot_info(vault, entry) for entry in _lineage(vault, source)),
        passages=len(standing_passages(vault, source.subject)),
    )


def original(vault: OpenVault, caller: Caller, request: OriginalRequest) -> bytes:
    caller.contract.require(Right.MANAGE)  # An original still holds its secrets.
    with explained_storage_errors():
        source = find_source(vault, request.workspace, request.source)
        snapshot = find_snapshot(vault, source, request.snapshot)
        return vault.store.snapshots.original(source.subject, snapshot.sha256)


def find_snapshot(vault: OpenVault, source: Entry[Source], sha256_start: str | None) -> SnapshotInfo:
    """Without a SHA-256, the current one. For one that lost some words, what is left of it."""
    wanted, label = (sha256_start or source.record.snapshot).lower(), source.record.label
    if vault.store.snapshots.was_purged(source.subject, wanted):
        purged = vault.store.snapshots.id_of(source.subject, wanted)
        for entry in vault.ledger.children(Snapshot, source.subject):
            if purged in entry.record.stands_for:
                return _snapshot_info(vault, entry)
        raise NotFound(f"These bytes of {label} have expired, or were purged with a memory that they held.")
    exact = vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(source.subject, wanted))
    known = [exact] if exact else vault.ledger.children(Snapshot, source.subject)
    matches = [entry for entry in known if entry.record.sha256.startswith(wanted)]
    if len(matches) != 1:
        raise NotFound(f"{label} has {len(matches)} snapshots that start with {wanted!r}.")
    return _snapshot_info(vault, matches[0])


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


def _lineage(vault: OpenVault, source: Entry[Source]) -> list[Entry[Snapshot]]:
    """A file that was changed back appears twice, with one snapshot."""
    snapshots = vault.ledger.children(Snapshot, source.subject)
    versions = (version for entry in snapshots for version in vault.ledger.history(Snapshot, entry.subject))
    return sorted(versions, key=lambda entry: entry.position)


def _snapshot_info(vault: OpenVault, entry: Entry[Snapshot]) -> SnapshotInfo:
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
