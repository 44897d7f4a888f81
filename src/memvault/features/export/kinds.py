"""What an export does with each kind of ledger record. A new kind must be added to one of the lists.

What a vault keeps beside its ledger, and a loaded one needs to go on where it stopped.
"""

from memvault.core.memory.takeaways import READ_BY_MARKER
from memvault.core.vault.vault import OpenVault
from memvault.domain.job import JobKind
from memvault.features.export.api import IdKeys, VaultState, WaitingJob
from memvault.store.keyring import NAMES, SNAPSHOT_NAMES
from memvault.store.markers import set_summary_zone, stated_zone
from memvault.store.rows import unfinished_jobs
from memvault.store.sealing import Key


def state_of(vault: OpenVault) -> VaultState:
    store = vault.store
    names, snapshots = (store.keyring.naming_key(each).material.hex() for each in (NAMES, SNAPSHOT_NAMES))
    return VaultState(
        id_keys=IdKeys(names=names, snapshots=snapshots),
        embedder=vault.vector_model(),
        journal_zone=stated_zone(store.markers),
        paused=tuple(filter(store.jobs.is_paused, JobKind)),
        jobs=tuple(
            WaitingJob(**job._asdict())
            for job in unfinished_jobs(store)
            if job.kind != JobKind.CLEAN_UP  # The copies that it clears are this vault's.
        ),
    )


def adopt_state(vault: OpenVault, state: VaultState) -> None:
    store = vault.store
    for purpose, key in ((NAMES, state.id_keys.names), (SNAPSHOT_NAMES, state.id_keys.snapshots)):
        store.keyring.adopt_naming_key(purpose, Key(bytes.fromhex(key)))
    if state.embedder:
        vault.set_vector_model(state.embedder)
    store.markers.set(READ_BY_MARKER, b"")  # An export of format 1 holds sessions that no model has read.
    if state.journal_zone:
        set_summary_zone(store.markers, state.journal_zone)
    for kind in state.paused:
        store.jobs.set_paused(kind, True)
    for job in state.jobs:
        store.jobs.schedule(job.kind, job.workspace, job.positions, job.priority, job.due_at)
