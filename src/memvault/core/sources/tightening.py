"""Raising the guard of sources that the vault already holds."""

from collections.abc import Iterable, Sequence

from memvault.core.memory.writer import ClaimBook, claim_book
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.classifying import GUARDS, FolderRule, Restriction, ruled_restrictions, tightened
from memvault.domain.entry import Entry
from memvault.domain.job import Priority
from memvault.domain.source import SAID_KINDS, Source
from memvault.store.ledger import Write


def tighten(book: ClaimBook, source: Entry[Source], restrictions: Iterable[Restriction]) -> None:
    guards = {name: getattr(source.record, name) for name in GUARDS}
    if (stricter := tightened(guards, restrictions)) != guards:
        book.source_changed_state(book.write.revise(source, source.record.but(**stricter)))


def apply_rules(vault: OpenVault, write: Write, rules: Sequence[FolderRule]) -> None:
    """To every file, present or not. What the owner chose for one stands, as it does at an import."""
    for workspace in workspace_names(vault):
        files = [e for e in vault.ledger.current(Source, workspace) if e.record.kind not in SAID_KINDS]
        with claim_book(vault, write, workspace, Priority.AWAITED) as book:
            for entry in files:
                file = entry.record
                ruled = ruled_restrictions(rules, file.label, file.location, file.aliases)
                tighten(book, entry, (each for each in ruled if each.name not in file.chosen))
