"""The owner says that a memory was wrong. It stays in history, and in what was known before."""

from datetime import datetime

from memvault.core.memory.admission import admit_owners_word
from memvault.core.memory.api import CORRECT, RETRACT, CorrectRequest, RetractRequest, WriteReply
from memvault.core.memory.drafts import ClaimDraft
from memvault.core.memory.notes import Byline, Note, record_note
from memvault.core.memory.passages import record_passages
from memvault.core.memory.timeline import supersedes
from memvault.core.memory.views import unknown_memory
from memvault.core.memory.write_requests import require_unchanged_memory, write_memories
from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, Written
from memvault.domain.fields import checked_input
from memvault.domain.memory import Memory, Withdrawal
from memvault.domain.source import Source
from memvault.errors import InvalidInput
from memvault.text.relative_dates import stated_interval
from memvault.text.secrets.finding import mask_secrets


@handles(RETRACT)
def retract(vault: OpenVault, caller: Caller, request: RetractRequest) -> WriteReply:
    def act(writer: MemoryWriter) -> Written:
        withdrawn = withdraw(writer, _standing(writer, request), _withdrawal(request.reason))
        return Written(memories=tuple(withdrawn))

    return write_memories(vault, caller, request, act)


@handles(CORRECT)
def correct(vault: OpenVault, caller: Caller, request: CorrectRequest) -> WriteReply:
    def act(writer: MemoryWriter) -> Written:
        entry = _standing(writer, request)
        old = entry.record
        start, end = stated_interval(
            request.valid_from, request.valid_to, writer.write.now.astimezone(request.zone), old.valid_from
        )
        end = end or _end_after(writer, old, start)
        if isinstance(old, Claim):
            if request.value is None:
                raise InvalidInput("value: the correction of a claim needs its right value.")
            edits = {"text": request.text or bare_statement(old, request.value), "value": request.value}
            new_ids = [restate(writer, caller, old, edits, start, end, entry.subject)]
        elif request.text is None or request.value:
            raise InvalidInput("text: the correction of a passage needs its right text, and takes no value.")
        else:
            note = correction_note(writer, caller, old, request.text, start)
            passages = [passage.but(valid_to=end, context=old.context) for passage in note.passages]
            new_ids = [added.subject for added in record_passages(writer, note.source.subject, passages)[0]]
        withdrawn = withdraw(writer, entry, _withdrawal(request.reason, new_ids[0]), since=start)
        return Written(memories=tuple(new_ids), withdrawn=tuple(withdrawn))

    return write_memories(vault, caller, request, act)


def restate(
    writer: MemoryWriter,
    caller: Caller,
    old: Claim,
    edits: dict[str, str],
    start: datetime,
    end: datetime | None,
    old_id: str,
) -> str:
    """A new claim in the owner's own words, which are its evidence."""
    subject = writer.vocabulary.subject(old.subject, old_id)
    fields = {"subject": subject, "key": old.key, "value": old.value, "type": old.type} | edits
    text = fields.pop("text")
    with checked_input():
        draft = ClaimDraft.model_validate(fields | {"statement": text})
    note = correction_note(writer, caller, old, text, start)
    claim = draft.as_claim(note.evidence, note.source.record, start, writer.write.now)
    return admit_owners_word(writer, caller, claim.but(stated_end=end))


def bare_statement(claim: Claim, value: str) -> str:
    return f"{claim.subject}, {claim.key.replace('_', ' ')}: {value}"


def withdraw(
    writer: MemoryWriter, entry: Entry[Memory], withdrawal: Withdrawal, since: datetime | None = None
) -> list[str]:
    """From `since` on. A claim goes with its restatements, or one of them would take its place."""
    old = entry.record
    since = since or old.valid_from
    if not isinstance(old, Claim):
        writer.revise_passage(
            entry, old.but(withdrawal=withdrawal) if since <= old.valid_from else old.but(valid_to=since)
        )
        return [entry.subject]
    claims = writer.in_slot(entry.parent or "")
    ids = [entry.subject, *(each for each in old.supporters if each in claims)]
    for claim_id in ids:
        claim = claims[claim_id]
        ended = claim.but(stated_end=min(since, claim.stated_end or since))
        writer.put(claim_id, claim.but(withdrawal=withdrawal) if since <= claim.valid_from else ended)
    return ids


def _standing(writer: MemoryWriter, request: CorrectRequest | RetractRequest) -> Entry[Memory]:
    memory_id = request.id
    entry = writer.vault.ledger.latest_any(MEMORY_KINDS, memory_id)
    if entry is None or entry.workspace != writer.workspace:
        raise unknown_memory(memory_id)
    if withdrawal := entry.record.withdrawal:
        fate = f"corrected by {withdrawal.corrected_by}" if withdrawal.corrected_by else "retracted"
        raise InvalidInput(f"id: {memory_id} was already {fate}.")
    require_unchanged_memory(writer.vault, entry, request.if_unchanged_since)
    return entry


def _end_after(writer: MemoryWriter, old: Memory, start: datetime) -> datetime | None:
    """Correcting a past value must not bring it into the present."""
    end = old.valid_to
    if isinstance(old, Claim) and (successor := writer.vault.ledger.latest(Claim, old.superseded_by or "")):
        correction = old.but(reliability=Reliability.OWNER_CORRECTION)
        if supersedes(successor.record, [correction]):  # It will end this one too, for as long as it stands.
            end = old.stated_end
    return end if end and end > start else None


def correction_note(
    writer: MemoryWriter, caller: Caller, old: Memory, text: str, valid_from: datetime
) -> Note:
    sources = [s.record for e in old.evidence if (s := writer.vault.ledger.latest(Source, e.source))]
    byline = Byline(
        caller.name,
        Reliability.OWNER_CORRECTION,
        max((source.sensitivity for source in sources), key=lambda each: each.rank, default=None),
        max((source.domain for source in sources), key=lambda each: each.rank, default=None),
    )
    return record_note(writer, text, byline, valid_from)


def _withdrawal(reason: str | None, corrected_by: str | None = None) -> Withdrawal:
    return Withdrawal(reason=reason and mask_secrets(reason), corrected_by=corrected_by)
