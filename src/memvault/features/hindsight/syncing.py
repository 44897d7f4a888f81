"""Bringing Hindsight in line with the ledger in bounded steps: as a chore, on demand, or for a purge."""

import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import islice

from memvault.core.search.index import corpus_of
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import OutstandingCopy
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.disk import held_lock
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.domain.operation import Request
from memvault.errors import MemvaultError, Unavailable
from memvault.features.hindsight import api as hindsight
from memvault.features.hindsight.api import (
    BankPlan,
    HindsightPlan,
    HindsightStatus,
    OutgoingDocument,
    SyncStart,
)
from memvault.features.hindsight.connection import Overloaded, api_of, bank_of, bank_prefix
from memvault.features.hindsight.documents import (
    BankHoldings,
    Holdings,
    Plan,
    Wanted,
    document_for,
    wanted_in,
)
from memvault.features.hindsight.progress import (
    last_change,
    last_change_in,
    note_progress,
    progress_of,
    status_of,
)
from memvault.features.hindsight.sending import Sender, is_observing
from memvault.models.providers.base import ProviderOutage
from memvault.store.jobs import JobFilter

LOCK_SECONDS_MAX = 10
REMOVING_SECONDS_MAX = 5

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


class Busy(Unavailable):
    """Another sync holds the lock."""


class HindsightSync:
    """The steps of one vault's sync.

    Each is called inside `exclusively`, so a purge never overtakes a retain that is on its way.
    """

    def __init__(self, vault: OpenVault) -> None:
        self.holdings = Holdings(api_of(vault), bank_prefix(vault))
        self._vault = vault
        self._sender = Sender(vault)
        self._name = secrets.token_hex(8)
        self._wanted: dict[str, tuple[object, Wanted]] = {}

    @contextmanager
    def exclusively(self) -> Iterator[int]:
        """Looks at what Hindsight holds, and gives the recorded time since which its store is in use."""
        with _locked(self._vault):
            try:
                if progress_of(self._vault).writer != self._name:
                    self.holdings.by_bank.clear()
                self.holdings.audit()
                note_progress(self._vault, writer=self._name)
                yield self.holdings.mark(self._vault.ledger.head().recorded_at)
            except MemvaultError as failure:
                note_progress(self._vault, failure=str(failure))
                raise
            note_progress(self._vault, failure=None)

    def step(self) -> None:
        """Removals go first, and never wait for the budget."""
        waits_because = None
        if self.remove_outdated() and not is_observing(self._vault):
            try:
                self._send_a_batch()
            except ProviderOutage as outage:
                waits_because = str(outage).rstrip(".")
        self.take_stock(waits_because)

    def remove_outdated(self) -> bool:
        """Whether that is done."""
        api, deadline = api_of(self._vault), time.monotonic() + REMOVING_SECONDS_MAX
        plans = {bank_of(self._vault, each): self._plan(each) for each in workspace_names(self._vault)}
        for bank in self.holdings.by_bank.keys() - plans.keys():  # A restore can take a workspace away.
            self._delete(bank)
        for bank, plan in plans.items():
            for document in plan.outdated:
                if time.monotonic() > deadline:
                    return False
                api.delete_document(bank, document)
                self.holdings.of(bank).discard(document)
        return True

    def start_over(self) -> None:
        is_observing(self._vault)  # Its costs are read from the bank.
        for bank in list(self.holdings.by_bank):
            self._delete(bank)
        self.take_stock(None)

    def list_anew(self) -> None:
        self.holdings.by_bank.clear()
        self.holdings.audit()

    def take_stock(self, waits_because: str | None) -> None:
        position = last_change(self._vault)
        plans = [self._plan(workspace) for workspace in workspace_names(self._vault)]
        note_progress(
            self._vault,
            position=position,
            held=sum(bank.recallable for bank in self.holdings.by_bank.values()),
            to_send=sum(len(plan.unsent) for plan in plans),
            to_remove=sum(len(plan.outdated) for plan in plans),
            pending=sum(plan.pending for plan in plans),
            waits_because=waits_because,
        )

    def _send_a_batch(self) -> None:
        """From the workspace with the least to send, so that one large import holds up no other."""
        unsent = {
            each: numbers for each in workspace_names(self._vault) if (numbers := self._plan(each).unsent)
        }
        if unsent:
            workspace = min(unsent, key=lambda each: len(unsent[each]))
            bank, (_, wanted) = bank_of(self._vault, workspace), self._wanted[workspace]
            self._sender.send(bank, self.holdings.of(bank), wanted, unsent[workspace])

    def _plan(self, workspace: str) -> Plan:
        changed_at, now = last_change_in(self._vault, workspace), self._vault.ledger.now()
        moment = changed_at, now.replace(second=0, microsecond=0)  # A memory can end with no new entry.
        if workspace not in self._wanted or self._wanted[workspace][0] != moment:
            self._wanted[workspace] = moment, wanted_in(corpus_of(self._vault, workspace), now)
        return self.holdings.of(bank_of(self._vault, workspace)).plan(self._wanted[workspace][1], now)

    def _delete(self, bank: str) -> None:
        api_of(self._vault).delete_bank(bank)
        del self.holdings.by_bank[bank]


@per_vault
def sync_of(vault: OpenVault) -> HindsightSync:
    return HindsightSync(vault)


def _locked(vault: OpenVault) -> AbstractContextManager[None]:
    busy = Busy("Hindsight is still taking in earlier memory. Try again in a moment.")
    return held_lock(vault.home.path / "hindsight" / "lock", wait_seconds=LOCK_SECONDS_MAX, busy=busy)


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
class HindsightChore:
    """A server's rounds of syncing, which pause longer after each failure."""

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


@handles(hindsight.HINDSIGHT_STATUS)
def hindsight_status(vault: OpenVault, caller: Caller, request: Request) -> HindsightStatus:
    return status_of(vault)


@handles(hindsight.HINDSIGHT_SYNC)
def sync_a_step(vault: OpenVault, caller: Caller, request: hindsight.HindsightSyncRequest) -> HindsightStatus:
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


@handles(hindsight.HINDSIGHT_PLAN)
def plan(vault: OpenVault, caller: Caller, request: hindsight.HindsightPlanRequest) -> HindsightPlan:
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
            yield document_for(entry, wanted.stamps[number], 1, vault.ledger.now())
