"""The write that purges: one entry, the destruction of keys, and what follows for the claims that remain."""

from memvault.core.memory.writer import MemoryWriter
from memvault.core.search.index import index_subject
from memvault.domain.claim import Claim
from memvault.domain.forgetting import Purge, Tombstone
from memvault.domain.job import JobKind, Priority
from memvault.store.staging import STAGING_SUBJECT


def erase(writer: MemoryWriter, purge_id: str, purge: Purge) -> None:
    """The files are left to a job. Without their keys they are noise already."""
    store = writer.vault.store
    slots = {slot for subject in purge.subjects for slot in store.ledger.parents_of(Claim, subject)}
    entry = writer.write.append(purge_id, purge, workspace=writer.workspace)
    caches = () if purge.is_expiry else (index_subject(writer.workspace), STAGING_SUBJECT)
    store.keyring.destroy((*purge.subjects, *caches), entry.position)
    for bar in purge.bars:
        writer.write.append(bar, Tombstone(), workspace=writer.workspace)
    writer.forgotten(purge.subjects, slots)
    store.jobs.schedule(JobKind.CLEAN_UP, writer.workspace, [entry.position], Priority.SESSION)
