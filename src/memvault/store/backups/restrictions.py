"""What the owner has withheld, as a folder keeps it outside its backups, so that no restore undoes it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from memvault.domain.action import Action
from memvault.domain.claim import Claim
from memvault.domain.contract import Token
from memvault.domain.entry import Record
from memvault.domain.errors import Damaged
from memvault.domain.ids import IdKind
from memvault.domain.memory import Memory
from memvault.domain.restriction import Restriction
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.store.store import Store

RESTRICTED_KINDS: tuple[type[Record], ...] = (Token, Source, Memory, Claim, SessionEvent, Action)
FILE_MARKS_MAX = 32
_REVISIONS = f"""SELECT position, replaces FROM entries WHERE position > ? AND position <= ?
    AND replaces IS NOT NULL AND +kind IN ({", ".join(f"'{kind.entry_kind}'" for kind in RESTRICTED_KINDS)})
    ORDER BY position"""


def changed_restrictions(store: Store, after: int, through: int) -> Iterator[Restriction]:
    """In order, whichever way they changed: a later one takes the place of an earlier."""
    for position, replaces in store.database.execute(_REVISIONS, (after, through)).fetchall():
        now = _restriction_at(store, position)
        if now and now != _restriction_at(store, replaces):
            yield now.but(marks=_marks_at(store, position))


def passage_mark(store: Store, workspace: str, text: str) -> str:
    return store.id_for(IdKind.PLACE, workspace, "passage", text)


def file_marks(store: Store, workspace: str, passages: Iterable[str]) -> tuple[str, ...]:
    first = islice(passages, FILE_MARKS_MAX)
    return tuple(store.id_for(IdKind.PLACE, workspace, "file", text) for text in first)


def _marks_at(store: Store, position: int) -> tuple[str, ...]:
    with suppress(Damaged):
        if passage := store.ledger.at(Memory, position):
            return (passage_mark(store, passage.workspace or "", passage.record.text),)
        if (source := store.ledger.at(Source, position)) and source.parent:
            passages = (each.record for each in store.ledger.children(Memory, source.subject, position))
            return file_marks(store, source.workspace or "", (p.text for p in passages if p.in_source))
    return ()


def _restriction_at(store: Store, position: int) -> Restriction | None:
    with suppress(Damaged):
        if entry := store.ledger.at_any(RESTRICTED_KINDS, position):
            match entry.record:
                case Token(revoked=revoked) | SessionEvent(revoked=revoked) | Memory(is_revoked=revoked):
                    return Restriction(subject=entry.subject, revoked=revoked)
                case Action(is_closed=is_closed):
                    return Restriction(subject=entry.subject, revoked=is_closed)
                case Source() as source:
                    fields = Restriction.model_fields.keys() - {"subject", "place", "marks"}
                    return Restriction(
                        subject=entry.subject,
                        place=entry.parent,
                        **{name: getattr(source, name) for name in fields},
                    )
    return None
