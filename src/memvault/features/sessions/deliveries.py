"""What has become of delivered events, for a client that keeps them until a backup covers them."""

from memvault.core.memory.dialogue.sessions import session_id, stored_id
from memvault.core.sources.tombstones import standing_tombstones
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import current_epoch
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.restoration import Loaded
from memvault.domain.session import CapturedEvent, EventName, Session, SessionEvent
from memvault.features.sessions.api import DELIVERIES, DeliveriesReply, DeliveriesRequest, DeliveryState
from memvault.store.markers import covered_position


@handles(DELIVERIES)
def report_deliveries(vault: OpenVault, caller: Caller, request: DeliveriesRequest) -> DeliveriesReply:
    """Outside its contract a caller learns nothing, and is not helped to keep anything."""
    return DeliveriesReply(
        era=current_epoch(vault),
        fates=tuple(
            delivery_state(vault, event)
            if caller.contract.names(event.workspace)
            else DeliveryState.OUT_OF_REACH
            for event in request.events
        ),
    )


def delivery_state(vault: OpenVault, event: EventName | CapturedEvent) -> DeliveryState:
    store, workspace = vault.store, vault.store.workspace_id(event.workspace)
    event_id = stored_id(vault, event)
    source = session_id(vault, workspace, event.session)
    # A purge that was applied again leaves a destroyed key, even for an event that the backup lacked.
    if store.keyring.was_destroyed(event_id) or standing_tombstones(vault, workspace, source):
        return DeliveryState.FORGOTTEN
    entry = vault.ledger.latest(SessionEvent, event_id)
    if entry is None and _may_have_been_forgotten_elsewhere(vault, source, event):
        return DeliveryState.FORGOTTEN
    if entry is None:
        return (
            DeliveryState.HELD if vault.ledger.is_withheld(SessionEvent, event_id) else DeliveryState.MISSING
        )
    if store.snapshots.was_purged(source, entry.record.snapshot):
        return DeliveryState.FORGOTTEN
    return (
        DeliveryState.BACKED_UP if entry.position <= covered_position(store.markers) else DeliveryState.HELD
    )


def _may_have_been_forgotten_elsewhere(
    vault: OpenVault, source: str, event: EventName | CapturedEvent
) -> bool:
    """An export does not say which events of a session were forgotten, so it takes none from that time."""
    loaded = next(vault.ledger.everywhere(Loaded), None)
    session = vault.ledger.latest(Session, source, loaded.position) if loaded else None
    if not session or not isinstance(event, CapturedEvent) or event.time > session.record.last_event_at:
        return False
    return any(map(vault.store.keyring.was_destroyed, vault.ledger.subjects_under(SessionEvent, source)))
