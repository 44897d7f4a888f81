"""Carrying later purges into a restored vault, also where it holds the forgotten under another id.

That happens when a file was imported anew after an earlier restore, and forgotten only then.
"""

from collections.abc import Iterator, Sequence

from memvault.core.forgetting.erasing import erase
from memvault.core.forgetting.purging import carry_out
from memvault.core.forgetting.reach import reach_of
from memvault.core.forgetting.remnants import bring_back
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.tombstones import is_all_forgotten, is_forgotten_name
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.forgetting import Purge
from memvault.domain.ids import SHA256_PADDING
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.source import Snapshot, Source
from memvault.store.backups.manifest import FolderKeys, ListedPurge


def reapply(vault: OpenVault, known: Sequence[FolderKeys]) -> int:
    """Records the purges that came after the backup, and returns how many there were."""
    purges = {listed.id: listed for keys in known for listed in keys.purges}
    lacking = (listed for listed in purges.values() if vault.ledger.latest(Purge, listed.id) is None)
    later = sorted(lacking, key=lambda listed: listed.recorded_at)
    for listed in later:
        with (
            vault.ledger.writing("reapply", listed.id) as write,
            memory_writer(vault, write, listed.workspace, Priority.SESSION) as writer,
        ):
            erase(writer, listed.id, listed.purge)
            _disown_snapshots(writer, listed.purge)
    bring_back(vault, known)
    for listed in later:
        for target in list(_under_other_ids(vault, listed)):
            _purge(vault, listed, target)
    return len(later)


def _disown_snapshots(writer: MemoryWriter, purge: Purge) -> None:
    """Unless a stand-in takes its place, the next import must not find the file unchanged."""
    ledger, snapshots = writer.vault.ledger, writer.vault.store.snapshots
    for subject in purge.subjects:
        sources = (ledger.latest(Source, each) for each in ledger.parents_of(Snapshot, subject))
        for source in filter(None, sources):
            if snapshots.id_of(source.subject, source.record.snapshot) == subject:
                unknown = SHA256_PADDING + subject.partition("_")[2]
                writer.write.revise(source, source.record.but(snapshot=unknown))


def _under_other_ids(vault: OpenVault, listed: ListedPurge) -> Iterator[str]:
    purge, words = listed.purge, listed.purge.words
    if words is None or any(vault.ledger.has(kind, purge.target) for kind in (Source, *MEMORY_KINDS)):
        return
    for source in vault.ledger.current(Source, listed.workspace):
        if source.subject in purge.remaining or source.record.on_hold:
            continue
        passages = vault.ledger.children(Memory, source.subject)
        barred = [
            e.subject for e in passages if is_all_forgotten(vault, listed.workspace, words, e.record.text)
        ]
        if words.file is None:
            yield from barred
        elif barred and is_forgotten_name(vault, listed.workspace, words, source.record.label):
            yield source.subject


def _purge(vault: OpenVault, listed: ListedPurge, target: str) -> None:
    if not vault.store.keyring.was_destroyed(target):  # It may have gone as the copy of another.
        reach = reach_of(vault, workspace_names(vault)[listed.workspace], target)
        with (
            vault.ledger.writing("reapply", listed.id, target) as write,
            memory_writer(vault, write, listed.workspace, Priority.SESSION) as writer,
        ):
            carry_out(writer, LOCAL_OWNER, reach)
