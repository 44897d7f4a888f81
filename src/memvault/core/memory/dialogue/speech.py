"""What was said in a session becomes passages, labelled with their speaker, if the policy admits them.

A sentence in which an agent only says again what it was served is no evidence, and is left out. The owner's
words are quoted beside an agent's wording of them.
"""

import re
from collections.abc import Iterator, Sequence

from memvault.core.memory.admission import admit_passage
from memvault.core.memory.dialogue.archive import SPEAKERS, Archive, SessionMessage
from memvault.core.memory.dialogue.hearing import Heard
from memvault.core.memory.drafts import find_quote
from memvault.core.memory.writer import MemoryWriter
from memvault.domain.case import closest_words, quoted_turns
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.entry import Entry
from memvault.domain.memory import Evidence, Memory, verbatim_parts
from memvault.domain.reading import Locator
from memvault.domain.session import EventKind, Session, SessionEvent
from memvault.readers.passages import split_span
from memvault.text.phrases import Phrases
from memvault.text.prose import folded, sentences, stems

ECHO_SHARE_MIN = 0.6
LEAD_IN_WORDS_MAX = 4

_FIGURE = re.compile(r"\b\d+\b")
_DENIAL = Phrases(r"not | no longer | never | pas | \w+n't")

REPLY_WORDS_MIN = 3

Quote = tuple[Entry[Memory], str]


def without_echoes(text: str, served: Sequence[str]) -> list[str]:
    """The stretches of `text` between sentences that only say again one that the agent was served."""
    known = [(stems(sentence), _particulars(sentence)) for sentence in served]
    stretches = [""]
    for sentence in sentences(text):
        own, particulars = stems(sentence), _particulars(sentence)
        if any(_repeats(own, theirs) and particulars <= given for theirs, given in known):
            stretches.append("")
        else:
            stretches[-1] += sentence
    return [stretch.strip() for stretch in stretches if stretch.strip()]


def _repeats(own: frozenset[str], known: frozenset[str]) -> bool:
    """A few words may lead in, as "according to memory" does; more than that is news."""
    shared = len(own & known)
    return shared >= max(2, ECHO_SHARE_MIN * min(len(own), len(known))) and (
        len(own) - shared <= max(LEAD_IN_WORDS_MAX, shared)
    )


def _particulars(sentence: str) -> frozenset[str]:
    """A figure or a denial that the served sentence lacks makes it another statement."""
    plain = folded(sentence)
    return frozenset(_FIGURE.findall(plain)) | ({"not"} if _DENIAL.are_in(plain) else frozenset())


def remember_what_was_said(
    writer: MemoryWriter, source_id: str, session: Session, event: Entry[SessionEvent], text: str
) -> None:
    is_reply = event.record.kind is EventKind.REPLY
    served = _served_sentences(writer, session) if is_reply else []
    for passage in _passages(writer, source_id, session, event, text):
        for stretch in without_echoes(passage.text, served):
            if _has_substance(stretch, REPLY_WORDS_MIN if is_reply else 0):
                admit_passage(writer, source_id, passage.but(text=stretch))


def keep_passages(
    writer: MemoryWriter, session: Entry[Session], event: Entry[SessionEvent]
) -> list[Entry[Memory]]:
    """Of a prompt that made none, once something in it has turned out to last."""
    text = Archive(writer.vault, session.subject).text_of(event.record)
    passages = _passages(writer, session.subject, session.record, event, text)
    return [admit_passage(writer, session.subject, passage) for passage in passages]


def _has_substance(text: str, words_min: int) -> bool:
    """A bare question would only ever answer itself."""
    own = sentences(" ".join(verbatim_parts(text)))
    return any(not each.rstrip().endswith("?") and len(stems(each)) >= words_min for each in own)


def _passages(
    writer: MemoryWriter, source_id: str, session: Session, event: Entry[SessionEvent], text: str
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
            valid_from=min(said.time, writer.write.now),  # A client's clock may run ahead.
        )
        for start, end in spans
    ]


def _served_sentences(writer: MemoryWriter, session: Session) -> list[str]:
    served = (writer.vault.ledger.latest_any(MEMORY_KINDS, memory_id) for memory_id in session.served)
    return [sentence for entry in served if entry for sentence in sentences(entry.record.text)]


def quotes_for(writer: MemoryWriter, heard: Heard, statement: str, *, keeping: bool) -> list[Quote]:
    """The owner's last word first, and after a bare answer what it answers.

    With `keeping`, the last word and what it answers become passages where they made none, as questions.
    """
    quotes: list[Quote] = []
    for at, needs_offer in reversed(quoted_turns(statement, heard.dialogue.turns)):
        turn, prompt, reply, _ = heard.turns[at]
        passages = _admitted_passages(writer, heard, prompt, keeping=keeping and not quotes)
        own = _closest(passages, turn.said, statement)
        quotes += own
        if own and reply and needs_offer:
            offered = _admitted_passages(writer, heard, reply, keeping=keeping)
            quotes += _closest(offered, turn.chosen or turn.offer, statement)
    return quotes


def _admitted_passages(
    writer: MemoryWriter, heard: Heard, message: SessionMessage, *, keeping: bool
) -> list[Entry[Memory]]:
    """Read again within the write, since a job or a purge may have come between."""

    def admitted() -> list[Entry[Memory]]:
        passages = writer.vault.ledger.children(Memory, heard.session.subject)
        return [entry for entry in passages if entry.record.evidence[0].locator.message == message.id]

    if keeping and not admitted() and (event := writer.vault.ledger.latest(SessionEvent, message.id)):
        keep_passages(writer, heard.session, event)
    return admitted()


def _closest(passages: list[Entry[Memory]], said: str, statement: str) -> list[Quote]:
    """One, or none where no standing passage holds those words."""

    def held() -> Iterator[Quote]:
        for wanted in closest_words(said, statement):
            for passage in passages:
                if not passage.record.withdrawal and (quote := find_quote(wanted, passage.record.text)):
                    yield passage, quote

    return [found] if (found := next(held(), None)) else []
