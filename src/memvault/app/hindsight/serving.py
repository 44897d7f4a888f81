"""The owner's view of Hindsight: its status, what a sync would do, and a sync on demand."""

import time
from collections.abc import Iterator
from itertools import islice

from memvault.app.dispatch import handles
from memvault.app.hindsight.connection import api_of, bank_of, bank_prefix
from memvault.app.hindsight.progress import progress_of, status_of
from memvault.app.hindsight.syncing import sync_of
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller
from memvault.projections.hindsight.documents import Wanted, item_for, wanted_in
from memvault.projections.hindsight.holdings import BankHoldings, Holdings
from memvault.protocol.base import Request
from memvault.protocol.hindsight import (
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

OBSERVING_POLL_SECONDS = 0.5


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
        bank, wanted = bank_of(vault, workspace), wanted_in(vault.corpus(workspace), now)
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
