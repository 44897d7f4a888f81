"""Revoking, which takes something out of use and keeps it as proof, and legal holds."""

from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.dispatch import handles
from memvault.app.sessions.agent_notes import notes_of
from memvault.app.sessions.revoking import follow_revocation
from memvault.app.sources import find_source
from memvault.app.unchanged import require_unchanged_memory, require_unchanged_source
from memvault.app.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.freshness import Event, after
from memvault.domain.job import Priority
from memvault.domain.source import Source
from memvault.protocol.forgetting import HOLD, REVOKE, HoldRequest, RevokeRequest, Standing


@handles(REVOKE)
def revoke(vault: OpenVault, caller: Caller, request: RevokeRequest) -> Standing:
    workspace = vault.store.workspace_id(request.workspace)
    with (
        vault.ledger.writing_once("revoke", request.workspace, request.idempotency_key) as write,
        claim_book(vault, write, workspace, Priority.AWAITED) as book,
    ):
        entry = vault.ledger.latest_any(MEMORY_KINDS, request.target)
        if entry is None or entry.workspace != workspace:
            source = find_source(vault, request.workspace, request.target)
            if not write.is_repeat and source.record.revoked != request.revoked:
                require_unchanged_source(vault, source, request.if_unchanged_since)
                source = _revoke_source(book, source, revoked=request.revoked)
            return _standing(source)
        memory = entry.record.but(
            conditions=after(entry.record.conditions, Event.REVOKED if request.revoked else Event.REINSTATED)
        )
        if not write.is_repeat and memory != entry.record:
            require_unchanged_memory(vault, entry, request.if_unchanged_since)
            if isinstance(memory, Claim):
                book.put(entry.subject, memory)
            else:
                book.revise_passage(entry, memory)
                follow_revocation(book, memory)
        return Standing(id=entry.subject, revoked=request.revoked, on_hold=False)


@handles(HOLD)
def hold(vault: OpenVault, caller: Caller, request: HoldRequest) -> Standing:
    with vault.ledger.writing_once("hold", request.workspace, request.idempotency_key) as write:
        source = find_source(vault, request.workspace, request.source)
        if not write.is_repeat and source.record.on_hold != request.held:
            require_unchanged_source(vault, source, request.if_unchanged_since)
            source = write.revise(source, source.record.but(on_hold=request.held))
    return _standing(source)


def _revoke_source(book: ClaimBook, source: Entry[Source], *, revoked: bool) -> Entry[Source]:
    """A session's notes go with it, and come back with it unless they were revoked on their own."""
    revoked_at = {
        e.recorded_at for e in book.vault.ledger.history(Source, source.subject) if e.record.revoked
    }
    for note in notes_of(book.vault, source.subject):
        if note.record.revoked != revoked and (revoked or note.recorded_at in revoked_at):
            _revoke_source(book, note, revoked=revoked)
    source = book.write.revise(source, source.record.but(revoked=revoked))
    book.source_changed_state(source)
    return source


def _standing(source: Entry[Source]) -> Standing:
    return Standing(id=source.subject, revoked=source.record.revoked, on_hold=source.record.on_hold)
