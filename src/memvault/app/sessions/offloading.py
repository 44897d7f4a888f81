"""A long tool output is exchanged for a short receipt, but only once it is known to be safe on disk."""

from memvault.app.dispatch import handles
from memvault.app.sessions.archive import Archive, stored_id
from memvault.app.sessions.capturing import sanitised, store_events
from memvault.app.sessions.working import is_readable
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import Damaged, Forbidden, InvalidInput
from memvault.domain.framing import frame, quoted
from memvault.domain.session import EventKind, Session, SessionEvent
from memvault.protocol.sessions import OFFLOAD, OffloadReply, OffloadRequest

EDGE_CHARS = 600


@handles(OFFLOAD)
def offload(vault: OpenVault, caller: Caller, request: OffloadRequest) -> OffloadReply:
    caller.contract.require_workspace(request.event.workspace)
    if request.event.kind is not EventKind.TOOL or request.event.cut_chars:
        raise InvalidInput("event: only a tool's whole output can be offloaded.")
    event = sanitised(request.event)
    store_events(vault, caller, [event])
    stored = vault.ledger.latest(SessionEvent, stored_id(vault, event))
    session = vault.ledger.latest(Session, stored.parent or "") if stored else None
    if not stored or not session or Archive(vault, session.subject).text_of(stored.record) != event.text:
        raise Damaged("The output did not read back as it was sent.")
    if not is_readable(vault, caller.contract, session):
        raise Forbidden("This token could not read the output back.")
    heading = (
        f"This output of about {stored.record.tokens:,} tokens is stored whole. "
        f"Use working_search, or working_open with working_set_id {session.subject} "
        f"and event {stored.subject}."
    )
    return OffloadReply(
        receipt=frame(
            heading, [f"Start: {quoted(event.text[:EDGE_CHARS])}", f"End: {quoted(event.text[-EDGE_CHARS:])}"]
        )
    )
