"""A memory whose quotation the owner changed on a page."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from memvault.app.claims.book import ClaimBook
from memvault.app.correcting import bare_statement, correction_note, restate, withdraw
from memvault.app.recording import record_passages
from memvault.app.vault import OpenVault
from memvault.domain.admission import Reason
from memvault.domain.claim import MEMORY_KINDS, Candidate, CandidateState, Claim, Dispute, HeldPassage
from memvault.domain.contract import Caller
from memvault.domain.drafting import ClaimDraft
from memvault.domain.entry import Entry
from memvault.domain.fields import checked_input
from memvault.domain.ids import IdKind, id_from_bytes
from memvault.domain.memory import Memory, Withdrawal
from memvault.domain.secrets import mask_secrets
from memvault.projections.pages.edits import Block
from memvault.projections.pages.markup import wording

REASON = "edited on its page"

_WORD = re.compile(r"\w(?:\S*\w)?|\S")


@dataclass(frozen=True)
class Rewording:
    text: str
    value: str = ""
    """For a claim."""

    def is_said_by(self, memory: Memory) -> bool:
        value = memory.value if isinstance(memory, Claim) else ""
        said = wording(memory.text), wording(value)
        return said == (wording(mask_secrets(self.text)), wording(mask_secrets(self.value)))


def rewording_of(memory: Memory, block: Block) -> Rewording | None:
    """Where only one of a claim's value and statement was changed, the other follows it."""
    is_restated = bool(block.text) and wording(block.text) != wording(memory.text)
    if not isinstance(memory, Claim):
        return Rewording(block.text) if is_restated else None
    if block.value and wording(block.value) != wording(memory.value):
        return Rewording(block.text if is_restated else _statement_with(memory, block.value), block.value)
    return Rewording(block.text, _value_in(memory, block.text)) if is_restated else None


def correct(book: ClaimBook, caller: Caller, entry: Entry[Memory], rewording: Rewording) -> str:
    old = entry.record
    if isinstance(old, Claim):
        edits = {"text": rewording.text, "value": rewording.value}
        new_id = restate(book, caller, old, edits, old.valid_from, old.stated_end, entry.subject)
    else:
        note = correction_note(book, caller, old, rewording.text, old.valid_from)
        passages = [passage.but(valid_to=old.valid_to, context=old.context) for passage in note.passages]
        new_id = record_passages(book, note.source.subject, passages)[0][0].subject
    withdraw(book, entry, Withdrawal(reason=REASON, corrected_by=new_id))
    return new_id


def current_side(vault: OpenVault, entry: Entry[Memory]) -> list[Entry[Memory]]:
    """What took its place, then what took the place of that."""
    chain = {entry.subject: entry}
    while (successor := entry.record.successor) and successor not in chain:
        found = vault.ledger.latest_any(MEMORY_KINDS, successor)
        if found is None:
            break
        chain[successor] = entry = found
    return list(chain.values())[1:]


def send_to_review(
    book: ClaimBook, caller: Caller, entry: Entry[Memory], rival: Entry[Memory] | None, rewording: Rewording
) -> str | None:
    """Returns the item's id, unless the same edit was sent before."""
    old, now = entry.record, book.write.now
    key = book.vault.store.keyring.key_for_purpose(
        "edits"
    )  # The id outlives a purge, and this key no export.
    item_id = id_from_bytes(
        IdKind.MEMORY, key.fingerprint(entry.subject, wording(rewording.text), rewording.value)
    )
    if any(book.vault.ledger.has(kind, item_id) for kind in (Candidate, HeldPassage)):
        return None
    note, reasons = correction_note(book, caller, old, rewording.text, now), (Reason.EDITED_ON_BOTH_SIDES,)
    if not isinstance(old, Claim):
        for number, passage in enumerate(note.passages):
            held = HeldPassage(
                passage=passage.but(context=old.context),
                reasons=reasons,
                rival=rival.subject if rival else None,
            )
            held_id = book.vault.store.id_for(IdKind.MEMORY, item_id, str(number)) if number else item_id
            book.write.append(held_id, held, workspace=book.workspace, parent=note.source.subject)
        return item_id
    with checked_input():
        subject = book.vocabulary.subject(old.subject, entry.subject)
        draft = ClaimDraft(
            statement=rewording.text, subject=subject, key=old.key, value=rewording.value, type=old.type
        )
    disputes = (Dispute(other=rival.subject, starts_at=now, is_challenger=True),) if rival else ()
    claim = draft.as_claim(note.evidence, note.source.record, now, now).but(disputes=disputes)
    candidate = Candidate(
        claim=claim,
        proposer=caller.name,
        state=CandidateState.QUARANTINED,
        reasons=reasons,
        rival=rival.subject if rival else None,
    )
    book.write.append(item_id, candidate, workspace=book.workspace, parent=book.slot_of(item_id, claim))
    book.link(item_id, claim)
    return item_id


def _statement_with(claim: Claim, value: str) -> str:
    is_plain = claim.text.count(claim.value) == 1
    return claim.text.replace(claim.value, value) if is_plain else bare_statement(claim, value)


def _value_in(claim: Claim, statement: str) -> str:
    """The words that took the value's place; where that is unclear, the whole statement."""
    if claim.is_a_sentence:
        return statement
    value = re.compile(rf"(?<!\w){re.escape(claim.value)}(?!\w)", re.IGNORECASE)
    found = value.search(claim.text)
    if found is None or value.search(statement):  # It never said the value, or still says it.
        return claim.value
    before, after = _WORD.findall(claim.text[: found.start()]), _WORD.findall(claim.text[found.end() :])
    new = list(_WORD.finditer(statement))
    matcher = SequenceMatcher(None, [*before, None, *after], [word[0] for word in new], autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        if (change, start, end) == ("replace", len(before), len(before) + 1):
            return statement[new[new_start].start() : new[new_end - 1].end()]
    return statement.removesuffix(".")
