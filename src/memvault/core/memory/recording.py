"""Writing a source's new snapshot, and the passages that follow from it, into the ledger."""

from collections.abc import Sequence

from memvault.core.memory.passages import compare_passages
from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.freshness import Event, after
from memvault.domain.ids import IdKind, new_id
from memvault.domain.memory import Memory
from memvault.domain.source import Snapshot, Source
from memvault.store.ledger import Write
from memvault.store.staging import Staged
from memvault.text.copies import repeats


def record_snapshot(
    vault: OpenVault, write: Write, source: Entry[Source], snapshot: Snapshot, staged: Staged
) -> None:
    snapshot_id = vault.store.snapshots.id_of(source.subject, snapshot.sha256)
    vault.store.snapshots.put(snapshot_id, staged.content, staged.reading)
    write.append(snapshot_id, snapshot, workspace=source.workspace, parent=source.subject)


def record_passages(
    writer: MemoryWriter, source_id: str, wanted: Sequence[Memory]
) -> tuple[list[Entry[Memory]], int]:
    """Returns the passages that were added, and how many ended."""
    known = list(writer.vault.ledger.children(Memory, source_id))
    changes = compare_passages([entry for entry in known if entry.record.in_source], wanted, writer.write.now)
    for passage_id, passage in (changes.ended | changes.revised).items():
        writer.put_passage(passage_id, source_id, passage)
    revoked = [entry.record.text for entry in known if entry.record.is_revoked]
    added = [
        writer.put_passage(new_id(IdKind.MEMORY), source_id, _still_revoked(passage, revoked))
        for passage in changes.added
    ]
    reworded = (passage_id for passage_id, passage in changes.revised.items() if passage.worded_at is None)
    writer.passages_changed([*changes.ended, *reworded])
    return added, len(changes.ended)


def _still_revoked(passage: Memory, revoked: Sequence[str]) -> Memory:
    """Moving revoked words, or adding to them, does not reinstate them."""
    is_revoked = any(repeats(passage.text, quote) for quote in revoked)
    return passage.but(conditions=after(passage.conditions, Event.REVOKED)) if is_revoked else passage


def standing_passages(vault: OpenVault, source: str) -> list[Entry[Memory]]:
    return [entry for entry in vault.ledger.children(Memory, source) if entry.record.in_source]
