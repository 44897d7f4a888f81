"""The words of a session that are served beside an agent's wording of them."""

from collections.abc import Iterator

from memvault.app.claims.book import ClaimBook
from memvault.app.sessions.speech import keep_passages
from memvault.app.sessions.turns import Heard, passages_of
from memvault.domain.dialogue import closest_words, quoted_turns
from memvault.domain.drafting import find_quote
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory

Quote = tuple[Entry[Memory], str]


def quotes_for(book: ClaimBook, heard: Heard, statement: str, *, keeping: bool) -> list[Quote]:
    """The owner's last word first, and after a bare answer what it answers.

    With `keeping`, a prompt that made no passage, as a question does not, becomes one.
    """
    quotes: list[Quote] = []
    for at, needs_offer in reversed(quoted_turns(statement, heard.dialogue.turns)):
        turn, prompt, reply, _ = heard.turns[at]
        passages = passages_of(book.vault, prompt)
        if keeping and not passages and book.vault.ledger.has(type(prompt.record), prompt.subject):
            keep_passages(book, heard.session, prompt)
            passages = passages_of(book.vault, prompt)
        own = _closest(book, passages, turn.said, statement)
        quotes += own
        if own and reply and needs_offer:
            quotes += _closest(book, passages_of(book.vault, reply), turn.chosen or turn.offer, statement)
    return quotes


def _closest(book: ClaimBook, passages: list[Entry[Memory]], said: str, statement: str) -> list[Quote]:
    """One, or none where no standing passage holds those words."""

    def held() -> Iterator[Quote]:
        for wanted in closest_words(said, statement):
            for passage in passages:
                if not passage.record.withdrawal and (quote := find_quote(wanted, passage.record.text)):
                    yield passage, quote

    return [found] if (found := next(held(), None)) else []
