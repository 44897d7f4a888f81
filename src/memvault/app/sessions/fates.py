"""What has become of delivered events, for a client that keeps them until a backup covers them."""

from memvault.app.checkpoints import current_era
from memvault.app.dispatch import handles
from memvault.app.forgetting.bars import standing_bars
from memvault.app.sessions.archive import session_id, stored_id
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.session import CapturedEvent, SessionEvent
from memvault.protocol.sessions import FATES, EventName, Fate, FatesReply, FatesRequest
from memvault.store.backups.coverage import covered_position


@handles(FATES)
def fates(vault: OpenVault, caller: Caller, request: FatesRequest) -> FatesReply:
    """Outside its contract a caller learns nothing, and is not helped to keep anything."""
    return FatesReply(
        era=current_era(vault),
        fates=tuple(
            fate_of(vault, event) if caller.contract.names(event.workspace) else Fate.OUT_OF_REACH
            for event in request.events
        ),
    )


def fate_of(vault: OpenVault, event: EventName | CapturedEvent) -> Fate:
    store, workspace = vault.store, vault.store.workspace_id(event.workspace)
    event_id = stored_id(vault, event)
    source = session_id(vault, workspace, event.session)
    # A purge that was applied again leaves a destroyed key, even for an event that the backup lacked.
    if store.keyring.was_destroyed(event_id) or standing_bars(vault, workspace, source):
        return Fate.FORGOTTEN
    entry = vault.ledger.latest(SessionEvent, event_id)
    if entry is None:
        return Fate.MISSING
    if store.snapshots.was_purged(source, entry.record.snapshot):
        return Fate.FORGOTTEN
    return Fate.BACKED_UP if entry.position <= covered_position(store.markers) else Fate.HELD
