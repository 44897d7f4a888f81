"""What was said in a session becomes memory, labelled with its speaker, if the policy admits it."""

from memvault.app.claims.admitting import verbatim_signals
from memvault.app.claims.attesting import attest_policy
from memvault.app.claims.book import ClaimBook
from memvault.app.sessions.archive import SPEAKERS, Delivery
from memvault.domain.admission import Outcome, decide
from memvault.domain.claim import MEMORY_KINDS, HeldPassage
from memvault.domain.cues import has_substance, without_echoes
from memvault.domain.ids import IdKind, new_id
from memvault.domain.memory import Evidence, Memory, verbatim_parts
from memvault.domain.prose import sentences
from memvault.domain.session import EventKind, Session


def remember_what_was_said(
    book: ClaimBook, source_id: str, session: Session, delivery: Delivery, event_id: str
) -> None:
    passages = delivery.passages[event_id]
    is_reply = any(passage.speaker == SPEAKERS[EventKind.REPLY] for passage in passages)
    served = _served_sentences(book, session) if is_reply else []
    for passage in passages:
        for text in without_echoes(delivery.staged.reading.text[passage.start : passage.end], served):
            if has_substance(" ".join(verbatim_parts(text))):
                memory = Memory(
                    text=text,
                    speaker=passage.speaker,
                    session=passage.session,
                    said_at=passage.time,
                    message_parts=len(passages),
                    evidence=(Evidence(source=source_id, snapshot=delivery.sha256, locator=passage.locator),),
                    valid_from=min(
                        passage.time or book.write.now, book.write.now
                    ),  # A client's clock may run ahead.
                )
                _admit_or_hold(book, source_id, memory)


def _admit_or_hold(book: ClaimBook, source_id: str, memory: Memory) -> None:
    memory_id, signals = new_id(IdKind.MEMORY), verbatim_signals(book, memory)
    decision = decide(signals)
    attest_policy(book, memory_id, memory, signals, decision)
    if decision.outcome is Outcome.AUTO_ACTIVATE:
        book.put_passage(memory_id, source_id, memory)
    else:
        book.write.append(
            memory_id,
            HeldPassage(passage=memory, reasons=decision.reasons),
            workspace=book.workspace,
            parent=source_id,
        )


def _served_sentences(book: ClaimBook, session: Session) -> list[str]:
    served = (book.vault.ledger.latest_any(MEMORY_KINDS, memory_id) for memory_id in session.served)
    return [sentence for entry in served if entry for sentence in sentences(entry.record.text)]
