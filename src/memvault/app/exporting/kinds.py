"""What an export does with each kind of ledger record. A new kind must be added to one of the lists."""

from memvault.domain.action import Action
from memvault.domain.attestation import Attestation
from memvault.domain.claim import Candidate, Claim, Extracted, HeldPassage, RestsOn
from memvault.domain.contract import Token
from memvault.domain.conversation import Conversation, Progress, Rating, WorldState
from memvault.domain.damage import Loss
from memvault.domain.entry import Record, Workspace, Written
from memvault.domain.exporting import LeftOut, Loaded
from memvault.domain.files import Folder, MemoryPaths
from memvault.domain.forgetting import BackupFolder, Bar, Certificate, PulledCopy, Purge, Revocation
from memvault.domain.journal import Summary
from memvault.domain.leaps import ClockCheck, Redating
from memvault.domain.memory import Memory, ReplacedBy, Vectors
from memvault.domain.names import Ruling
from memvault.domain.outcomes import Episode, Fold, Usefulness
from memvault.domain.policy import HeldPolicy
from memvault.domain.restoration import Restoration
from memvault.domain.restriction import Restriction
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Snapshot, Source
from memvault.domain.takeaway import Takeaway


def _by_name(*kinds: type[Record]) -> dict[str, type[Record]]:
    return {kind.entry_kind: kind for kind in kinds}


CARRIED = _by_name(
    *(Workspace, Source, Snapshot, Session, SessionEvent, Folder, MemoryPaths),
    *(Memory, Claim, Candidate, HeldPassage, Attestation, RestsOn, Extracted, Vectors, Written),
    *(Takeaway, ReplacedBy),
    *(Conversation, Progress, WorldState, Rating),
    *(Ruling, Summary, Action, Purge, Bar, Certificate),
    *(Episode, Usefulness, Fold),
    *(HeldPolicy, ClockCheck, Redating),
)
LEFT_OUT = _by_name(
    Token, BackupFolder, PulledCopy, Restoration, Restriction, Revocation, Loaded, LeftOut, Loss
)
"""These are about one vault's access, keys and chain."""
OF_AN_EMPTY_VAULT = LEFT_OUT | _by_name(HeldPolicy, ClockCheck, Redating)
