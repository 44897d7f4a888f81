"""Writing a source's new snapshot, and the passages that follow from it, into the ledger."""

from collections.abc import Sequence

from memvault.app.embedding import schedule_embedding
from memvault.app.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.passages import PassageChanges, compare_passages
from memvault.domain.source import Snapshot, Source
from memvault.store.ledger import Write
from memvault.store.staging import Staged


def record_snapshot(
    vault: OpenVault, write: Write, source: Entry[Source], snapshot: Snapshot, staged: Staged
) -> None:
    snapshot_id = vault.store.snapshots.id_of(source.subject, snapshot.sha256)
    vault.store.snapshots.put(snapshot_id, staged.content, staged.reading)
    write.append(snapshot_id, snapshot, workspace=source.workspace, parent=source.subject)


def record_passages(
    vault: OpenVault, write: Write, source: Entry[Source], wanted: Sequence[Memory], priority: Priority
) -> PassageChanges:
    changes = compare_passages(standing_passages(vault, source.subject), wanted, write.now)
    added = {new_id(IdKind.MEMORY): memory for memory in changes.added}
    entries = [
        write.append(subject, memory, workspace=source.workspace, parent=source.subject)
        for subject, memory in (changes.ended | changes.revised | added).items()
    ]
    schedule_embedding(vault, entries, priority)
    return changes


def standing_passages(vault: OpenVault, source: str) -> list[Entry[Memory]]:
    return [entry for entry in vault.ledger.children(Memory, source) if entry.record.valid_to is None]
