"""Withholding again, in a restored vault, what the owner withheld after its backup. Nothing is loosened."""

import secrets
from collections.abc import Iterable

from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.sessions.revoking import follow_revocation
from memvault.app.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.contract import Token
from memvault.domain.entry import Entry, Record
from memvault.domain.freshness import Event, after
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.policy import NAMES, HeldPolicy
from memvault.domain.restriction import Restriction
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.store.backups.restrictions import RESTRICTED_KINDS


def restrict_again(vault: OpenVault, restrictions: Iterable[Restriction]) -> int:
    """Returns how many of them the backup lacked."""
    applied = 0
    with vault.ledger.writing("restrict again", secrets.token_hex(16)) as write:
        for restriction in restrictions:
            if entry := vault.ledger.latest_any(RESTRICTED_KINDS, restriction.subject):
                before = write.head
                with claim_book(vault, write, entry.workspace or "", Priority.SESSION) as book:
                    _restrict(book, entry, restriction)
                applied += write.head != before
            elif restriction.place and not vault.store.keyring.was_destroyed(restriction.subject):
                write.append(restriction.place, restriction)
    return applied


def tighten_policy(vault: OpenVault, later: HeldPolicy) -> None:
    """Of the backup's policy and the later one, each part is the one that destroys and shows less."""

    def safer(restored: HeldPolicy) -> HeldPolicy:
        values = {name: restored.policy.value(name) for name in NAMES}
        return later.but(policy=later.policy.tightened(values))

    vault.policies.revise(safer)


def _restrict(book: ClaimBook, entry: Entry[Record], restriction: Restriction) -> None:
    match entry.record:
        case Token(revoked=False) | SessionEvent(revoked=False) if restriction.revoked:
            book.write.revise(entry, entry.record.but(revoked=True))
        case Source() as source if (restricted := restriction.applied_to(source)) != source:
            book.source_changed_state(book.write.revise(entry, restricted))
        case Memory(is_revoked=False) as memory if restriction.revoked:
            revoked = memory.but(conditions=after(memory.conditions, Event.REVOKED))
            if isinstance(revoked, Claim):
                book.put(entry.subject, revoked)
            else:
                book.revise_passage(entry.holding(memory), revoked)
                follow_revocation(book, revoked)
