"""What a server runs to keep Hindsight up.

Clearing Hindsight of what was purged, and naming what its API cannot reach.

The owner's view of Hindsight: its status, what a sync would do, and a sync on demand.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from memvault.core.search.index import corpus_of
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.domain.operation import Request
from memvault.errors import MemvaultError
from memvault.features.hindsight.api import (
    HINDSIGHT_PLAN,
    HINDSIGHT_STATUS,
    HINDSIGHT_SYNC,
    BankPlan,
    HindsightPlan,
    HindsightPlanRequest,
    HindsightStatus,
    HindsightSyncRequest,
    OutgoingDocument,
    SyncStart,
)
from memvault.features.hindsight.connection import Overloaded, api_of, bank_of, bank_prefix
from memvault.features.hindsight.documents import BankHoldings, Holdings, Wanted, item_for, wanted_in
from memvault.features.hindsight.progress import last_change, progress_of, status_of
from memvault.features.hindsight.spending import is_observing
from memvault.features.hindsight.syncing import sync_of
from memvault.store.jobs import JobFilter

DOCUMENTS = OutstandingCopy(
    "Hindsight's documents, as it is busy or out of reach. It is tried again.", is_retried=True
)
REMAINS = OutstandingCopy(
    "Hindsight's deleted rows, in its PostgreSQL files and write-ahead log, and any mention in its logs. "
    "`memvault-stack scrub` clears them; outside the stack, delete its database's folder and its logs.",
    is_retried=False,
)
_AWAITED_MARKER = "a purge awaits hindsight"

IDLE_SECONDS = 1
BETWEEN_BATCHES_SECONDS = 0.1
"""Lets a purge take the lock."""
AUDIT_EVERY_SECONDS = 10
PAUSE_SECONDS_MAX = 15
ASKED_PAUSE_SECONDS_MAX = 300

OBSERVING_POLL_SECONDS = 0.5


def clear_hindsight(vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
    sync = sync_of(vault)
    vault.store.markers.clear(_AWAITED_MARKER)
    try:
        with sync.exclusively() as in_use_since:
            if vault.ledger.head(purge.position).recorded_at <= in_use_since:  # It began after the purge.
                return
            is_observed = not is_observing(vault)
            is_cleared = sync.remove_outdated() and is_observed and not _may_yet_retain(vault)
            sync.take_stock(progress_of(vault).waits_because)
    except MemvaultError:
        is_cleared = False
    if not is_cleared:
        vault.store.markers.set(_AWAITED_MARKER, b"yes")
        yield DOCUMENTS
    yield REMAINS


def resume_purges(vault: OpenVault) -> None:
    """Call when Hindsight has caught up, so that a purge which it held up need not wait out its pause."""
    if vault.store.markers.get(_AWAITED_MARKER) and vault.store.jobs.retry(JobFilter((JobKind.CLEAN_UP,))):
        vault.work_waiting.set()


def _may_yet_retain(vault: OpenVault) -> bool:
    until = progress_of(vault).unanswered_until
    return until is not None and vault.clock() < until


@dataclass
class HindsightKeeper:
    vault: OpenVault
    _audit_at: float = 0
    _pause_seconds: float = 0

    def __call__(self) -> float:
        progress = progress_of(self.vault)
        has_work = progress.is_under_way or progress.failure or progress.position != last_change(self.vault)
        if not has_work and time.monotonic() < self._audit_at:
            return IDLE_SECONDS
        sync = sync_of(self.vault)
        try:
            with sync.exclusively():
                sync.step()
        except MemvaultError as failure:  # The status shows it.
            self._pause_seconds = min(2 * self._pause_seconds or IDLE_SECONDS, PAUSE_SECONDS_MAX)
            asked = failure.seconds if isinstance(failure, Overloaded) else 0
            return max(self._pause_seconds, min(asked, ASKED_PAUSE_SECONDS_MAX))
        self._pause_seconds, self._audit_at = 0, time.monotonic() + AUDIT_EVERY_SECONDS
        progress = progress_of(self.vault)
        if not progress.is_under_way:
            resume_purges(self.vault)
        return (
            BETWEEN_BATCHES_SECONDS if progress.is_under_way and not progress.consolidation else IDLE_SECONDS
        )


@handles(HINDSIGHT_STATUS)
def hindsight_status(vault: OpenVault, caller: Caller, request: Request) -> HindsightStatus:
    return status_of(vault)


@handles(HINDSIGHT_SYNC)
def sync_a_step(vault: OpenVault, caller: Caller, request: HindsightSyncRequest) -> HindsightStatus:
    sync = sync_of(vault)
    if progress_of(vault).consolidation:
        time.sleep(OBSERVING_POLL_SECONDS)
    with sync.exclusively():
        if request.start is SyncStart.FROM_NOTHING:
            sync.start_over()
        elif request.start is SyncStart.FROM_A_LISTING:
            sync.list_anew()
        sync.step()
    return status_of(vault)


@handles(HINDSIGHT_PLAN)
def plan(vault: OpenVault, caller: Caller, request: HindsightPlanRequest) -> HindsightPlan:
    """It needs no Hindsight, so that the owner can look before setting one."""
    held, now, plans = _held_by_bank(vault), vault.ledger.now(), []
    for workspace, name in workspace_names(vault).items():
        bank, wanted = bank_of(vault, workspace), wanted_in(corpus_of(vault, workspace), now)
        changes = held.get(bank, BankHoldings()).plan(wanted, now)
        plans.append(
            BankPlan(
                workspace=name,
                bank=bank,
                to_send=len(changes.unsent),
                to_remove=len(changes.outdated),
                pending=changes.pending,
                documents=tuple(islice(_outgoing(vault, wanted, changes.unsent), request.limit)),
            )
        )
    return HindsightPlan(banks=tuple(plans))


def _held_by_bank(vault: OpenVault) -> dict[str, BankHoldings]:
    if vault.settings.hindsight.url is None:
        return {}
    holdings = Holdings(api_of(vault), bank_prefix(vault))
    holdings.audit()
    return holdings.by_bank


def _outgoing(vault: OpenVault, wanted: Wanted, numbers: list[int]) -> Iterator[OutgoingDocument]:
    for number in numbers:
        if entry := vault.ledger.at_any(MEMORY_KINDS, wanted.positions[number]):
            yield OutgoingDocument(**dict(item_for(entry, wanted.stamps[number], 1, vault.ledger.now())))
