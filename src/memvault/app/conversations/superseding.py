"""A newer fact ends an older one. The older stays in history, and the gate serves it no more."""

from collections.abc import Iterator
from typing import NamedTuple

from memvault.app.claims.book import ClaimBook
from memvault.app.conversations.chat import Chat
from memvault.app.conversations.judging import Judged
from memvault.app.conversations.transcript import current_on, slot_of
from memvault.domain.conversation import Rating, Role
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory, Replacement


class _Rated(NamedTuple):
    passage: Entry[Memory]
    rating: Rating


def supersede(chat: Chat, book: ClaimBook, judged: Judged) -> Iterator[str]:
    """For messages that are stored already. Yields the id of each memory that ends."""
    parts = [part for message in judged.messages for part in message.parts]
    new_ids, holders = {part.id for part in parts}, dict[str | None, list[str]]()
    for part in parts:
        slot = slot_of(chat, part.subject)
        if slot not in holders:
            holders[slot] = [e.subject for e in current_on(chat, part.subject) if e.subject not in new_ids]
        named = judged.replaces.get(part.id, {})
        rivals = named | dict.fromkeys(holders[slot] if part.type.is_standing else (), True)
        ended = [
            each
            for rival, is_certain in rivals.items()
            if (each := _settle(chat, book, part.id, rival, is_named=rival in named, is_certain=is_certain))
        ]
        if slot:
            holders[slot] = [each for each in (*holders[slot], part.id) if each not in ended]
        yield from ended


def _settle(
    chat: Chat, book: ClaimBook, one: str, other: str, *, is_named: bool, is_certain: bool
) -> str | None:
    """Ends the one that was said first, which is not always the one that came first."""
    pair = [each for each in (_current(chat, one), _current(chat, other)) if each]
    if len(pair) < 2 or one == other:
        return None
    old, new = sorted(pair, key=lambda each: (each.passage.record.valid_from, each.passage.position))
    if not _may_end(new.rating, old.rating, is_named=is_named):
        return None
    successor, since = new.passage.subject, new.passage.record.valid_from
    link = Replacement(by=successor, at=since, is_certain=is_certain, judge=new.rating.verdict.judge)
    book.replace(old.passage.subject, link)
    if not is_certain:
        return None
    rating = old.rating.but(superseded_by=successor)  # Under another parent, it leaves its subject's slot.
    book.write.append(old.passage.subject, rating, workspace=book.workspace, parent=successor)
    return old.passage.subject


def _may_end(new: Rating, old: Rating, *, is_named: bool) -> bool:
    """An assistant that repeats an old fact, or makes one up, must not overrule the person."""
    has_the_say = new.role is not Role.ASSISTANT or old.role is Role.ASSISTANT
    return has_the_say and (is_named or new.verdict.type.is_standing)


def _current(chat: Chat, memory_id: str) -> _Rated | None:
    """The owner's correction stands in for what it corrects."""
    passage = chat.vault.ledger.latest(Memory, memory_id)
    if passage is None or passage.record.valid_to:
        return None
    if passage.record.withdrawal:
        return _current(chat, passage.record.successor) if passage.record.successor else None
    return _Rated(passage, chat.rating(memory_id))
