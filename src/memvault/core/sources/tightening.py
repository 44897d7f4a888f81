"""Raising the guard of sources that the vault already holds."""

from collections.abc import Iterable, Sequence

from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.classifying import GUARDS, FolderRule, Restriction, ruled_restrictions, tightened
from memvault.domain.entry import Entry
from memvault.domain.job import Priority
from memvault.domain.source import SAID_KINDS, Source
from memvault.store.ledger import Write


def tighten(writer: MemoryWriter, source: Entry[Source], restrictions: Iterable[Restriction]) -> None:
    guards = {name: getattr(source.record, name) for name in GUARDS}
    if (stricter := tightened(guards, restrictions)) != guards:
        writer.source_changed_state(writer.write.revise(source, source.record.but(**stricter)))


def apply_rules(vault: OpenVault, write: Write, rules: Sequence[FolderRule]) -> None:
    """To every file, present or not. What the owner chose for one stands, as it does at an import."""
    for workspace in workspace_names(vault):
        files = [e for e in vault.ledger.current(Source, workspace) if e.record.kind not in SAID_KINDS]
        with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
            for entry in files:
                file = entry.record
                ruled = ruled_restrictions(rules, file.label, file.location, file.aliases)
                tighten(writer, entry, (each for each in ruled if each.name not in file.chosen))
