"""A passage of a session is a slice of an event, which must not serve it once it is revoked."""

from memvault.app.claims.book import ClaimBook
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent


def follow_revocation(book: ClaimBook, passage: Memory) -> None:
    """Call once the passage is written. Its event is out of use for as long as any of its passages is."""
    ledger, evidence = book.vault.ledger, passage.evidence[0]
    event = ledger.latest(SessionEvent, evidence.locator.message or "")
    if event is None or event.parent != evidence.source:
        return
    revoked = any(
        entry.record.is_revoked and entry.record.evidence[0].locator.message == event.subject
        for entry in ledger.children(Memory, evidence.source)
    )
    if revoked != event.record.revoked:
        book.write.revise(event, event.record.but(revoked=revoked))
