"""What an export does with each kind of ledger record. A new kind must be added to one of the lists.

What a vault keeps beside its ledger, and a loaded one needs to go on where it stopped.
"""

from memvault.core.memory.takeaways import READ_BY_MARKER
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Attestation, Candidate, Claim, Extracted, HeldPassage, RestsOn
from memvault.domain.clock import ClockCheck, Redating
from memvault.domain.contract import Action, Token
from memvault.domain.conversation import Conversation, Progress, Rating, WorldState
from memvault.domain.entry import Record, Workspace, Written
from memvault.domain.exchange import Takeaway
from memvault.domain.files import Folder, MemoryPaths
from memvault.domain.forgetting import Certificate, Purge, Restriction, Revocation, Tombstone
from memvault.domain.job import JobKind
from memvault.domain.journal import Summary
from memvault.domain.memory import Memory, ReplacedBy, Vectors
from memvault.domain.names import Ruling
from memvault.domain.outcomes import Episode, Fold, Usefulness
from memvault.domain.policy import HeldPolicy
from memvault.domain.recovery import BackupFolder, LeftOut, Loaded, Loss, PulledCopy, Restoration
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Snapshot, Source
from memvault.features.export.api import IdKeys, VaultState, WaitingJob
from memvault.features.journal.summaries import set_summary_zone, stated_zone
from memvault.store.keyring import NAMES, SNAPSHOT_NAMES
from memvault.store.rows import unfinished_jobs
from memvault.store.sealing import Key


def _by_name(*kinds: type[Record]) -> dict[str, type[Record]]:
    return {kind.entry_kind: kind for kind in kinds}


CARRIED = _by_name(
    *(Workspace, Source, Snapshot, Session, SessionEvent, Folder, MemoryPaths),
    *(Memory, Claim, Candidate, HeldPassage, Attestation, RestsOn, Extracted, Vectors, Written),
    *(Takeaway, ReplacedBy),
    *(Conversation, Progress, WorldState, Rating),
    *(Ruling, Summary, Action, Purge, Tombstone, Certificate),
    *(Episode, Usefulness, Fold),
    *(HeldPolicy, ClockCheck, Redating),
)
LEFT_OUT = _by_name(
    Token, BackupFolder, PulledCopy, Restoration, Restriction, Revocation, Loaded, LeftOut, Loss
)
"""These are about one vault's access, keys and chain."""
OF_AN_EMPTY_VAULT = LEFT_OUT | _by_name(HeldPolicy, ClockCheck, Redating)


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
