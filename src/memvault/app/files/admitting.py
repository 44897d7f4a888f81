"""A file's passages. The owner's are admitted at once; anyone else's are put to the policy."""

from collections.abc import Sequence

from memvault.app.claims.admitting import verbatim_signals
from memvault.app.claims.attesting import attest_policy
from memvault.app.claims.book import ClaimBook
from memvault.app.recording import record_passages
from memvault.app.restore_restrictions import with_kept_revocations
from memvault.domain.admission import Outcome, decide
from memvault.domain.claim import CandidateState, HeldPassage
from memvault.domain.files import Author
from memvault.domain.ids import IdKind, new_id
from memvault.domain.memory import Memory


def admit_passages(book: ClaimBook, source_id: str, wanted: Sequence[Memory], author: Author) -> int:
    """Counts those that wait for review. Saving or moving a file overturns no decision about its words."""
    ledger = book.vault.ledger
    earlier = [entry.record for entry in ledger.children(Memory, source_id)]
    standing = {passage.text for passage in earlier if passage.in_source}
    held = list(ledger.children(HeldPassage, source_id))
    waiting = {entry.record.passage.text: entry for entry in held if entry.record.is_open}
    refused = {e.record.passage.text for e in held if e.record.state is CandidateState.REJECTED}
    refused |= {passage.text for passage in earlier if passage.is_revoked or passage.withdrawal}
    admitted, kept_back = [], set()
    for passage in wanted:
        if passage.text in standing:
            admitted.append(passage)
        elif passage.text in refused or passage.text in kept_back:
            continue
        elif entry := waiting.pop(passage.text, None):  # Once approved, it must cite where it is now.
            book.write.revise(entry, entry.record.but(passage=passage))
            kept_back.add(passage.text)
        elif author is Author.OWNER or _passes(book, source_id, passage, author):
            admitted.append(passage)
        else:
            kept_back.add(passage.text)
    for entry in waiting.values():
        book.write.revise(entry, entry.record.but(state=CandidateState.SETTLED))
    record_passages(book, source_id, with_kept_revocations(book.vault, book.workspace, admitted))
    return len(kept_back)


def _passes(book: ClaimBook, source_id: str, passage: Memory, author: Author) -> bool:
    """One that does not is held for review."""
    signals = verbatim_signals(book, passage).model_copy(update={"self_attested": author is Author.AGENT})
    decision = decide(signals)
    if decision.outcome is Outcome.AUTO_ACTIVATE:
        return True
    held_id = new_id(IdKind.MEMORY)
    attest_policy(book, held_id, passage, signals, decision)
    held = HeldPassage(passage=passage, reasons=decision.reasons)
    book.write.append(held_id, held, workspace=book.workspace, parent=source_id)
    return False
