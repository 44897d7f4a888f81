"""The words of a session that are served beside an agent's wording of them."""

from collections.abc import Iterator

from memvault.core.memory.dialogue.exchanges import SessionMessage
from memvault.core.memory.dialogue.hearing import Heard
from memvault.core.memory.dialogue.speech import keep_passages
from memvault.core.memory.drafts import find_quote
from memvault.core.memory.writer import MemoryWriter
from memvault.domain.dialogue_excerpt import closest_words, quoted_turns
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent

Quote = tuple[Entry[Memory], str]


def quotes_for(writer: MemoryWriter, heard: Heard, statement: str, *, keeping: bool) -> list[Quote]:
    """The owner's last word first, and after a bare answer what it answers.

    With `keeping`, the last word and what it answers become passages where they made none, as questions.
    """
    quotes: list[Quote] = []
    for at, needs_offer in reversed(quoted_turns(statement, heard.dialogue.turns)):
        turn, prompt, reply, _ = heard.turns[at]
        passages = _passages(writer, heard, prompt, keeping=keeping and not quotes)
        own = _closest(passages, turn.said, statement)
        quotes += own
        if own and reply and needs_offer:
            offered = _passages(writer, heard, reply, keeping=keeping)
            quotes += _closest(offered, turn.chosen or turn.offer, statement)
    return quotes


def _passages(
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
