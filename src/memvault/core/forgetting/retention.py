"""Retention: under the owner's policy, raw session archives and rejected candidates go. Memories stay."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memvault.core.forgetting.api import EXPIRE, Expired, ExpireReply, ExpireRequest
from memvault.core.forgetting.erasing import clean_up_now, erase
from memvault.core.memory.writer import memory_writer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.timekeeping import EXPIRY_WAITS_MARKER
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS, CandidateState, HeldPassage, Unadmitted
from memvault.domain.clock import Silence, witnessed
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.forgetting import Purge
from memvault.domain.job import Priority
from memvault.domain.policy import Retention
from memvault.domain.session import Channel, Session, SessionEvent
from memvault.domain.source import Snapshot, Source
from memvault.store.timekeeping import doubted_silences, note_clock

_SWEPT_MARKER = "retention"
_TURNED_DOWN = (CandidateState.REJECTED, CandidateState.DISCARDED)


@dataclass
class _Due:
    """What has expired in one workspace."""

    snapshots: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(sorted(self.snapshots | self.events | self.rejected))


@dataclass(frozen=True)
class _Ages:
    """How old things are: by the clock, less the silences that are not believed."""

    now: datetime
    doubted: Sequence[Silence] = ()

    def exceed(self, recorded_at: datetime, days: float | None) -> bool:
        return days is not None and witnessed(recorded_at, self.now, self.doubted) / timedelta(days=1) >= days


@handles(EXPIRE)
def expire(vault: OpenVault, caller: Caller, request: ExpireRequest) -> ExpireReply:
    """The owner's own command goes by the clock."""
    expired = tuple(_sweep(vault, _Ages(vault.clock()), dry_run=request.dry_run))
    if not request.dry_run:
        vault.store.markers.clear(EXPIRY_WAITS_MARKER)
    return ExpireReply(dry_run=request.dry_run, workspaces=expired)


def expire_once_a_day(vault: OpenVault) -> None:
    """Unasked, it counts only the time that the vault saw pass, so a leap of the clock ages nothing."""
    now, markers = vault.clock(), vault.store.markers
    today = now.date().isoformat().encode()
    if markers.get(_SWEPT_MARKER) == today:
        return
    markers.set(_SWEPT_MARKER, today)  # First, so that a failure is not met at every call.
    markers.clear(EXPIRY_WAITS_MARKER)
    if (retention := vault.policy.retention) != Retention():
        note_clock(vault.ledger)  # A day on which nothing else is written has passed all the same.
        doubted = doubted_silences(vault.ledger, retention.longest_silence, now)
        list(_sweep(vault, _Ages(now, doubted), dry_run=False))
        if doubted and any(_sweep(vault, _Ages(now), dry_run=True)):
            markers.set(EXPIRY_WAITS_MARKER, b"")


def _sweep(vault: OpenVault, ages: _Ages, *, dry_run: bool) -> Iterator[Expired]:
    for workspace, name in workspace_names(vault).items():
        due, purge = _due(vault, workspace, ages), None
        if due.subjects and not dry_run:
            due, purge = _erase_due(vault, workspace, ages)
        if due.subjects:
            counts = {part: len(getattr(due, part)) for part in ("snapshots", "events", "rejected")}
            yield Expired(workspace=name, certificate=purge and clean_up_now(vault, purge), **counts)


def _erase_due(vault: OpenVault, workspace: str, ages: _Ages) -> tuple[_Due, Entry[Purge] | None]:
    purge_id = new_id(IdKind.PURGE)
    with (
        vault.ledger.writing("expire", secrets.token_hex(16)) as write,
        memory_writer(vault, write, workspace, Priority.BACKLOG) as writer,
    ):
        due = _due(vault, workspace, ages)  # Again, since a hold may have come meanwhile.
        if due.subjects:
            purge = Purge(target=workspace, subjects=due.subjects, decided_by="retention", is_expiry=True)
            erase(writer, purge_id, purge)
    return due, vault.ledger.latest(Purge, purge_id)


def _due(vault: OpenVault, workspace: str, ages: _Ages) -> _Due:
    ledger, rejected = vault.ledger, list(_rejected(vault, workspace, ages))
    retention = vault.policy.retention
    due = _Due(rejected={entry.subject for entry in rejected})
    # The raw archive would otherwise keep a rejected passage's words for longer than the passage.
    refused = {
        (evidence.source, evidence.snapshot)
        for entry in rejected
        if isinstance(entry.record, HeldPassage)
        for evidence in entry.record.passage.evidence
    }
    for session in ledger.current(Session, workspace):
        source = ledger.latest(Source, session.subject)
        if source is None or source.record.on_hold or Channel.HISTORY in session.record.channels:
            continue
        days = retention.archive_days(source.record.sensitivity)
        expired = {
            entry.record.sha256: entry.subject
            for entry in ledger.children(Snapshot, session.subject)
            if ages.exceed(entry.recorded_at, days) or (session.subject, entry.record.sha256) in refused
        }
        events = list(ledger.children(SessionEvent, session.subject)) if expired else []
        for pinned in (entry.record for entry in events if entry.record.pinned):
            expired.pop(pinned.snapshot, None)
        due.snapshots.update(expired.values())
        due.events.update(entry.subject for entry in events if entry.record.snapshot in expired)
    return due


def _rejected(vault: OpenVault, workspace: str, ages: _Ages) -> Iterator[Entry[Unadmitted]]:
    ledger, days = vault.ledger, vault.policy.retention.rejected_days
    for entry in (each for kind in UNADMITTED_KINDS for each in ledger.current(kind, workspace)):
        if (
            entry.record.state in _TURNED_DOWN
            and ages.exceed(entry.recorded_at, days)
            and ledger.latest_any(MEMORY_KINDS, entry.subject) is None
        ):
            sources = (ledger.latest(Source, evidence.source) for evidence in entry.record.memory.evidence)
            if not any(source and source.record.on_hold for source in sources):
                yield entry
