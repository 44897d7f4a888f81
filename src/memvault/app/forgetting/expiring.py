"""Retention: raw session archives and rejected candidates go when their time is up. Memories stay."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from memvault.app.claims.book import claim_book
from memvault.app.dispatch import handles
from memvault.app.forgetting.cleaning import clean_up_now
from memvault.app.forgetting.erasing import erase
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS, CandidateState, HeldPassage, Unadmitted
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Priority
from memvault.domain.retention import has_expired
from memvault.domain.session import Channel, Session, SessionEvent
from memvault.domain.source import Snapshot, Source
from memvault.protocol.forgetting import EXPIRE, Expired, ExpireReply, ExpireRequest

_SWEPT_MARKER = "retention"
_TURNED_DOWN = (CandidateState.REJECTED, CandidateState.DISCARDED)


@dataclass
class _Due:
    snapshots: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(sorted(self.snapshots | self.events | self.rejected))


@handles(EXPIRE)
def expire(vault: OpenVault, caller: Caller, request: ExpireRequest) -> ExpireReply:
    return ExpireReply(dry_run=request.dry_run, workspaces=tuple(_sweep(vault, dry_run=request.dry_run)))


def expire_once_a_day(vault: OpenVault) -> None:
    today = vault.clock().date().isoformat().encode()
    if vault.store.markers.get(_SWEPT_MARKER) != today:
        vault.store.markers.set(_SWEPT_MARKER, today)  # First, so that a failure is not met at every call.
        list(_sweep(vault, dry_run=False))


def _sweep(vault: OpenVault, *, dry_run: bool) -> Iterator[Expired]:
    for workspace, name in workspace_names(vault).items():
        due, purge = _due(vault, workspace, vault.ledger.now()), None
        if due.subjects and not dry_run:
            due, purge = _erase_due(vault, workspace)
        if due.subjects:
            counts = {part: len(getattr(due, part)) for part in ("snapshots", "events", "rejected")}
            yield Expired(workspace=name, certificate=purge and clean_up_now(vault, purge), **counts)


def _erase_due(vault: OpenVault, workspace: str) -> tuple[_Due, Entry[Purge] | None]:
    purge_id = new_id(IdKind.PURGE)
    with (
        vault.ledger.writing("expire", secrets.token_hex(16)) as write,
        claim_book(vault, write, workspace, Priority.BACKLOG) as book,
    ):
        due = _due(vault, workspace, write.now)  # Again, since a hold may have come meanwhile.
        if due.subjects:
            purge = Purge(target=workspace, subjects=due.subjects, decided_by="retention", is_expiry=True)
            erase(book, purge_id, purge)
    return due, vault.ledger.latest(Purge, purge_id)


def _due(vault: OpenVault, workspace: str, now: datetime) -> _Due:
    ledger, rejected = vault.ledger, list(_rejected(vault, workspace, now))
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
        days = vault.policy.retention.archive_days(source.record.sensitivity)
        expired = {
            entry.record.sha256: entry.subject
            for entry in ledger.children(Snapshot, session.subject)
            if has_expired(entry.recorded_at, days, now) or (session.subject, entry.record.sha256) in refused
        }
        due.snapshots.update(expired.values())
        events = ledger.children(SessionEvent, session.subject) if expired else ()
        due.events.update(entry.subject for entry in events if entry.record.snapshot in expired)
    return due


def _rejected(vault: OpenVault, workspace: str, now: datetime) -> Iterator[Entry[Unadmitted]]:
    ledger = vault.ledger
    for entry in (each for kind in UNADMITTED_KINDS for each in ledger.current(kind, workspace)):
        if (
            entry.record.state in _TURNED_DOWN
            and has_expired(entry.recorded_at, vault.policy.retention.rejected_days, now)
            and ledger.latest_any(MEMORY_KINDS, entry.subject) is None
        ):
            sources = (ledger.latest(Source, evidence.source) for evidence in entry.record.memory.evidence)
            if not any(source and source.record.on_hold for source in sources):
                yield entry
