"""What the owner has withheld, as a folder keeps it outside its backups, so that no restore undoes it."""

from collections.abc import Iterator
from contextlib import suppress

from memvault.domain.claim import Claim
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import Token
from memvault.domain.entry import Record
from memvault.domain.errors import Damaged
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.domain.value import Value
from memvault.store.store import Store

RESTRICTED_KINDS: tuple[type[Record], ...] = (Token, Source, Memory, Claim)
_REVISIONS = f"""SELECT position, replaces FROM entries WHERE position > ? AND position <= ?
    AND replaces IS NOT NULL AND +kind IN ({", ".join(f"'{kind.entry_kind}'" for kind in RESTRICTED_KINDS)})
    ORDER BY position"""


class Restriction(Value):
    """How far one token, source or memory is withheld."""

    subject: str
    revoked: bool = False
    on_hold: bool = False
    sensitivity: Sensitivity = Sensitivity.LOW
    domain: Domain = Domain.SHARED
    chosen: tuple[str, ...] = ()

    def applied_to(self, source: Source) -> Source:
        """It only ever withholds more."""
        raised = {
            name: getattr(self, name)
            for name in ("sensitivity", "domain")
            if getattr(self, name).rank > getattr(source, name).rank
        }
        newly_chosen = (name for name in raised if name in self.chosen and name not in source.chosen)
        return source.but(
            **raised,
            chosen=(*source.chosen, *newly_chosen),
            revoked=source.revoked or self.revoked,
            on_hold=source.on_hold or self.on_hold,
        )


def changed_restrictions(store: Store, after: int, through: int) -> Iterator[Restriction]:
    """In order, whichever way they changed: a later one takes the place of an earlier."""
    for position, replaces in store.database.execute(_REVISIONS, (after, through)).fetchall():
        now = _restriction_at(store, position)
        if now and now != _restriction_at(store, replaces):
            yield now


def _restriction_at(store: Store, position: int) -> Restriction | None:
    with suppress(Damaged):
        if entry := store.ledger.at_any(RESTRICTED_KINDS, position):
            match entry.record:
                case Token(revoked=revoked) | Memory(is_revoked=revoked):
                    return Restriction(subject=entry.subject, revoked=revoked)
                case Source() as source:
                    fields = Restriction.model_fields.keys() - {"subject"}
                    return Restriction(
                        subject=entry.subject, **{name: getattr(source, name) for name in fields}
                    )
    return None
