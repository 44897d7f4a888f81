"""What files register."""

from collections.abc import Iterable, Iterator

from memvault.core.vault.registry import Dependants, Feature, OutstandingCopy, Purged, PurgeRules, Reached
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.files import Folder, MemoryPaths, folders_above
from memvault.domain.forgetting import Purge
from memvault.domain.source import Source

MOUNTED_MARKER = "mounted"
"""Set once a write has come out of a mount's spool."""


class Files(Feature):
    """The folders that a purge takes, and the copies that a mount keeps."""

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
        if vault.store.markers.get(MOUNTED_MARKER):
            kept = (
                "The undelivered changes and editors' files in a mount's spool, until it is next in contact."
            )
            yield OutstandingCopy(kept, is_retried=False)

    def purge_rules(self) -> PurgeRules:
        return {Folder: Dependants(_orphaned_folders), MemoryPaths: Reached.NEVER}


def _orphaned_folders(vault: OpenVault, purged: Purged) -> set[str]:
    """A folder's name goes with the last file that lay in it."""
    ledger = vault.ledger

    def folders_of(sources: Iterable[Entry[Source]]) -> set[str]:
        return {folder for e in sources if e.record.file for folder in folders_above(e.record.file.path)}

    lost = folders_of(version for source in purged.sources for version in ledger.history(Source, source))
    if not lost:
        return set()
    lost -= folders_of(e for e in ledger.current(Source, purged.workspace) if e.subject not in purged.sources)
    return {entry.subject for entry in ledger.current(Folder, purged.workspace) if entry.record.path in lost}


FEATURE = Files()
