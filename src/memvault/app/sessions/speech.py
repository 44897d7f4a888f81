"""What was said in a session becomes memory, labelled with its speaker, if the policy admits it."""

from memvault.app.claims.admitting import admit_passage
from memvault.app.claims.book import ClaimBook
from memvault.app.sessions.archive import SPEAKERS, Archive
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.echoes import without_echoes
from memvault.domain.entry import Entry
from memvault.domain.memory import Evidence, Memory, verbatim_parts
from memvault.domain.prose import sentences, stems
from memvault.domain.reading import Locator
from memvault.domain.session import EventKind, Session, SessionEvent
from memvault.readers.splitting import split_span

REPLY_WORDS_MIN = 3


def remember_what_was_said(
    book: ClaimBook, source_id: str, session: Session, event: Entry[SessionEvent], text: str
) -> None:
    is_reply = event.record.kind is EventKind.REPLY
    served = _served_sentences(book, session) if is_reply else []
    for passage in _passages(book, source_id, session, event, text):
        for stretch in without_echoes(passage.text, served):
            if _has_substance(stretch, REPLY_WORDS_MIN if is_reply else 0):
                admit_passage(book, source_id, passage.but(text=stretch))


def keep_passages(
    book: ClaimBook, session: Entry[Session], event: Entry[SessionEvent]
) -> list[Entry[Memory]]:
    """Of a prompt that made none, once something in it has turned out to last."""
    text = Archive(book.vault, session.subject).text_of(event.record)
    passages = _passages(book, session.subject, session.record, event, text)
    return [admit_passage(book, session.subject, passage) for passage in passages]


def _has_substance(text: str, words_min: int) -> bool:
    """A bare question would only ever answer itself."""
    own = sentences(" ".join(verbatim_parts(text)))
    return any(not each.rstrip().endswith("?") and len(stems(each)) >= words_min for each in own)


def _passages(
    book: ClaimBook, source_id: str, session: Session, event: Entry[SessionEvent], text: str
) -> list[Memory]:
    said, spans = event.record, list(split_span(text, 0, len(text)))
    evidence = Evidence(source=source_id, snapshot=said.snapshot, locator=Locator(message=event.subject))
    return [
        Memory(
            text=text[start:end],
            speaker=SPEAKERS[said.kind],
            session=session.agent_session,
            said_at=said.time,
            message_parts=len(spans),
            evidence=(evidence,),
            valid_from=min(said.time, book.write.now),  # A client's clock may run ahead.
        )
        for start, end in spans
    ]


def _served_sentences(book: ClaimBook, session: Session) -> list[str]:
    served = (book.vault.ledger.latest_any(MEMORY_KINDS, memory_id) for memory_id in session.served)
    return [sentence for entry in served if entry for sentence in sentences(entry.record.text)]
