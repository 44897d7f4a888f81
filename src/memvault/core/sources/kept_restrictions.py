"""The restrictions on what a restore took away, which hold again when it comes back."""

from collections import Counter
from collections.abc import Iterable, Sequence

from memvault.core.vault.vault import OpenVault
from memvault.domain.freshness import Event, after
from memvault.domain.memory import Memory
from memvault.domain.restriction import Restriction
from memvault.store.backups.telling import file_marks, passage_mark
from memvault.text.copies import is_telling
from memvault.text.prose import sentences


def kept_for_file(vault: OpenVault, workspace: str, place: str, passages: Iterable[str]) -> list[Restriction]:
    """Those of the sources that a restore took away, and that lay there or had half of these passages."""
    marks = file_marks(vault.store, workspace, passages)
    by_place = vault.ledger.latest(Restriction, place)
    by_marks = Counter(entry.record for mark in marks if (entry := vault.ledger.latest(Restriction, mark)))
    alike = [each for each, shared in by_marks.items() if 2 * shared >= len(marks)]
    return [by_place.record, *alike] if by_place else alike


def with_kept_revocations(vault: OpenVault, workspace: str, passages: Sequence[Memory]) -> Sequence[Memory]:
    """A passage that was revoked comes back revoked, in whichever file."""
    if next(vault.ledger.everywhere(Restriction), None) is None:
        return passages
    return [as_revoked(each) if kept_revocation(vault, workspace, each) else each for each in passages]


def kept_revocation(vault: OpenVault, workspace: str, passage: Memory) -> Restriction | None:
    texts = {passage.text, *(each.strip() for each in sentences(passage.text) if is_telling(each))}
    marks = (passage_mark(vault.store, workspace, text) for text in texts)
    entries = (vault.ledger.latest(Restriction, mark) for mark in marks)
    return next((entry.record for entry in entries if entry and entry.record.revoked), None)


def as_revoked(memory: Memory) -> Memory:
    return memory.but(conditions=after(memory.conditions, Event.REVOKED))
