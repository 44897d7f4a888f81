"""The distil job: the session model reads a session's new exchanges, and what lasts becomes claims."""

from collections.abc import Sequence
from datetime import datetime

from memvault.core.memory.admission import admit_verbatim
from memvault.core.memory.dialogue.archive import Dialogue, Messages, SessionMessage
from memvault.core.memory.dialogue.speech import keep_passages
from memvault.core.memory.extraction import schedule_extraction
from memvault.core.memory.takeaways import record_takeaway
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.provider import may_send
from memvault.core.vault.tasks import Distilled, DistilTask, ReadExchange
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.domain.claim import Candidate, Claim, RestsOn
from memvault.domain.classification import Reliability
from memvault.domain.entry import Entry
from memvault.domain.exchange import (
    CLAIM_TYPE_BY_LABEL,
    LASTING,
    Exchange,
    Label,
    Mark,
    Quotation,
    Takeaway,
    TakeawayDraft,
    Turn,
    drafts_of,
)
from memvault.domain.job import Job, JobKind
from memvault.domain.memory import Memory, Withdrawal
from memvault.domain.session import EventKind, Session, SessionEvent
from memvault.domain.source import Source
from memvault.features.sessions.describing import routines_of
from memvault.models.catalogue import session_model_version
from memvault.store.ledger import Write
from memvault.text.secrets.finding import MASK

JOB_EXCHANGES = 24
_CHECKPOINTS = (EventKind.COMPACTION, EventKind.END)


def distil(vault: OpenVault, job: Job) -> Work[Distilled] | Commit:
    scheduled = vault.ledger.at(Session, job.positions[0])
    session = vault.ledger.latest(Session, scheduled.subject) if scheduled else None
    if session is None:
        return nothing
    dialogue = Dialogue(vault, session.subject)
    batch = _unread(dialogue, session.record)[:JOB_EXCHANGES]
    sent = {_ids(messages): dialogue.exchange_of(messages) for messages in batch}

    def commit(write: Write, distilled: Distilled) -> None:
        read = dict(zip(sent.items(), distilled.exchanges, strict=True))
        with memory_writer(vault, write, job.workspace, job.priority) as writer:
            _commit(writer, session.subject, read)

    if not batch:
        return lambda write: commit(write, Distilled(exchanges=()))
    return Work(DistilTask(exchanges=tuple(sent.values())), commit)


def _commit(
    writer: MemoryWriter, session_id: str, read: dict[tuple[tuple[str, ...], Exchange], ReadExchange]
) -> None:
    """From the session as it is now: it may have been read meanwhile, or gone on, or been purged."""
    vault = writer.vault
    session, source = vault.ledger.latest(Session, session_id), vault.ledger.latest(Source, session_id)
    if session is None or source is None:
        return
    dialogue, record = Dialogue(vault, session_id), session.record
    unread, lasts = _unread(dialogue, record), False
    for messages in unread[:JOB_EXCHANGES]:
        exchange = dialogue.exchange_of(messages)
        if (reading := read.get((_ids(messages), exchange))) is None:
            break
        lasts |= _keep(writer, session, source.record, messages, exchange, reading)
        positions = (passage.position for message in messages.values() for passage in message.passages)
        record = record.but(read_through=max((record.read_through, *positions)))
        unread = unread[1:]
    record = _offer_to_provider(writer, session_id, record, source.record, dialogue.events, lasts)
    record = record.but(routines=routines_of(dialogue.events))
    if record != session.record:
        session = writer.write.revise(session, record)
    if unread:
        vault.store.jobs.schedule(JobKind.DISTIL, writer.workspace, [session.position], writer.priority)


def _unread(dialogue: Dialogue, session: Session) -> list[Messages]:
    def is_unread(message: SessionMessage) -> bool:
        if message.event:
            return message.event.record.marks is None
        return any(passage.position > session.read_through for passage in message.passages)

    return [
        messages
        for messages in dialogue.exchanges
        if any(is_unread(message) for turn, message in messages.items() if turn is not Turn.BEFORE)
    ]


def _ids(messages: Messages) -> tuple[str, ...]:
    return tuple(message.id for message in messages.values())


def _keep(
    writer: MemoryWriter,
    session: Entry[Session],
    source: Source,
    messages: Messages,
    exchange: Exchange,
    reading: ReadExchange,
) -> bool:
    """Whether anything lasts."""
    for turn, message in messages.items():
        _note_marks(writer, message, turn, [mark for mark in reading.marks if mark.turn is turn])
    if prompt := messages.get(Turn.PROMPT):
        _withdraw_untyped(writer, prompt, exchange.prompt)
    for draft, vector in zip(drafts_of(exchange, reading.marks), reading.vectors, strict=True):
        quoted = (draft.own, *draft.context)
        cited = {each: p for each in quoted if (p := _passage(writer, session, messages[each.turn], each))}
        draft.context = [each for each in draft.context if each in cited]
        if draft.own in cited and draft.says_something:
            _take_away(writer, source, draft, cited, vector)
    return any(mark.label in LASTING for mark in reading.marks)


def _note_marks(writer: MemoryWriter, message: SessionMessage, turn: Turn, marks: Sequence[Mark]) -> None:
    """A reply is read twice: after its prompt, and before the next."""
    event = message.event and writer.vault.ledger.latest(SessionEvent, message.id)
    if event and (marks or (turn is not Turn.BEFORE and event.record.marks is None)):
        others = (mark for mark in event.record.marks or () if mark.turn is not turn)
        writer.write.revise(event, event.record.but(marks=(*others, *marks)))


def _passage(
    writer: MemoryWriter, session: Entry[Session], message: SessionMessage, quotation: Quotation
) -> Entry[Memory] | None:
    """A bare question, or a short prompt of format 1, was no passage. An echo of memory stays none."""
    if message.event and message.kind is EventKind.PROMPT and not message.passages:
        message.passages = keep_passages(writer, session, message.event)
    passage = message.passage_of(quotation.text)
    stands = passage and not (passage.record.has_ended(writer.write.now) or passage.record.is_revoked)
    return passage if stands and MASK not in quotation.text else None


def _take_away(
    writer: MemoryWriter,
    source: Source,
    draft: TakeawayDraft,
    cited: dict[Quotation, Entry[Memory]],
    vector: bytes,
) -> None:
    own = cited[draft.own]
    takeaway = Takeaway(
        **draft.mark.model_dump(include={"label", "weight", "sureness"}),
        turns=tuple(quotation.turn for quotation in cited),
        vector=vector,
        model=session_model_version(),
    )
    known = next((entry for entry in _sentences_of(writer, own) if _overlaps(entry.record, draft.own)), None)
    if known is None:
        candidate = Candidate(claim=_claim(draft, cited, source, writer.write.now), proposer=takeaway.model)
        record_takeaway(
            writer.vault, writer.write, admit_verbatim(writer, [candidate])[0], writer.workspace, takeaway
        )
    elif not writer.vault.ledger.has(
        Takeaway, known.subject
    ):  # Format 1 kept it, and the owner may have ruled.
        takeaway = takeaway.but(turns=(draft.own.turn,))
        record_takeaway(writer.vault, writer.write, known.subject, writer.workspace, takeaway)
        writer.vault.store.jobs.schedule(JobKind.LINK, writer.workspace, [known.position], writer.priority)


def _claim(
    draft: TakeawayDraft, cited: dict[Quotation, Entry[Memory]], source: Source, now: datetime
) -> Claim:
    """With no model to restate them, the words are kept whole, as the value of a key that has many."""
    said, label = cited[draft.own].record, draft.mark.label
    return Claim(
        **said.model_dump(include={"speaker", "session", "said_at", "valid_from"}),
        text=draft.text,
        subject="owner" if label is Label.PERSONAL else "project",
        key=f"stated_{label}",
        value=draft.text,
        type=CLAIM_TYPE_BY_LABEL[label],
        evidence=tuple(
            passage.record.evidence[0].model_copy(
                update={"excerpt": quotation.text, "passage": passage.subject}
            )
            for quotation, passage in cited.items()
        ),
        reliability=source.reliability if draft.own.turn is Turn.PROMPT else Reliability.INFERENCE,
        learned_at=now,
    )


def _sentences_of(writer: MemoryWriter, passage: Entry[Memory]) -> list[Entry[Claim]]:
    """The claims that were kept of it word for word, whatever has become of them."""
    ledger = writer.vault.ledger
    entries = (
        ledger.latest(Claim, each)
        or ((waiting := ledger.latest(Candidate, each)) and waiting.holding(waiting.record.claim))
        for each in ledger.subjects_under(RestsOn, passage.subject)
    )
    return [
        e for e in entries if e and e.record.is_verbatim and e.record.evidence[0].passage == passage.subject
    ]


def _overlaps(claim: Claim, quotation: Quotation) -> bool:
    kept = claim.evidence[0].excerpt or claim.text
    return kept in quotation.text or quotation.text in kept


def _withdraw_untyped(writer: MemoryWriter, prompt: SessionMessage, typed: str) -> None:
    """Format 1 took an editor's selection for the owner's words."""
    for passage in prompt.passages:
        for entry in _sentences_of(writer, passage) if passage.record.text not in typed else ():
            claim = writer.memory(entry.subject)
            if (
                isinstance(claim, Claim)
                and not claim.withdrawal
                and (claim.evidence[0].excerpt or "") not in typed
            ):
                writer.put(
                    entry.subject, claim.but(withdrawal=Withdrawal(reason="the owner did not type it"))
                )


def _offer_to_provider(
    writer: MemoryWriter,
    session_id: str,
    session: Session,
    source: Source,
    events: Sequence[Entry[SessionEvent]],
    lasts: bool,
) -> Session:
    """Only at a checkpoint, since each call costs. With no provider the cursor moves all the same."""
    passages = list(writer.vault.ledger.children(Memory, session_id, after=session.distilled_through))
    if not passages:
        return session
    if writer.vault.provider and source.extract and may_send(writer.vault, source.sensitivity):
        since = (entry.record for entry in events if entry.position > session.distilled_through)
        if not (lasts or any(event.kind in _CHECKPOINTS or event.salience for event in since)):
            return session
        schedule_extraction(writer.vault, writer.workspace, passages, writer.priority)
    return session.but(distilled_through=writer.write.head.position)
