"""Every kind of ledger record, by whether an export carries it. A new kind is added to one of the lists."""

from memvault.domain.claim import Attestation, Candidate, Claim, Extracted, HeldPassage, RestsOn
from memvault.domain.clock import ClockCheck, Redating
from memvault.domain.contract import Action, Token
from memvault.domain.conversation import Conversation, Progress, Rating, WorldState
from memvault.domain.entry import Record, Workspace, Written
from memvault.domain.exchange import Takeaway
from memvault.domain.files import Folder, MemoryPaths
from memvault.domain.forgetting import Certificate, Purge, Restriction, Revocation, Tombstone
from memvault.domain.journal import Summary
from memvault.domain.memory import Memory, ReplacedBy, Vectors
from memvault.domain.names import Ruling
from memvault.domain.outcomes import Episode, Fold, Usefulness
from memvault.domain.policy import HeldPolicy
from memvault.domain.recovery import BackupFolder, LeftOut, Loaded, Loss, PulledCopy, Restoration
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Snapshot, Source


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
