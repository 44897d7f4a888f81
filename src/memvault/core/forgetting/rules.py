"""The purge rules of the core's own records, and the search for what any rule makes a dependant."""

from collections.abc import Iterator

from memvault.core.forgetting.copies import versions_of
from memvault.core.memory.links import names_in
from memvault.core.vault.registry import Dependants, Purged, PurgeRules, Reached, features
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Attestation, Candidate, Claim, Extracted, HeldPassage, RestsOn
from memvault.domain.clock import ClockCheck, Redating
from memvault.domain.entry import Record, Workspace, Written
from memvault.domain.exchange import Takeaway
from memvault.domain.forgetting import Certificate, Purge, Restriction, Revocation, Tombstone
from memvault.domain.memory import Memory, ReplacedBy, Vectors
from memvault.domain.names import Ruling, RulingKind, plain_name
from memvault.domain.policy import HeldPolicy
from memvault.domain.recovery import LeftOut, Loaded
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Snapshot, Source


def dependant_kinds() -> dict[type[Record], Dependants]:
    """Of every capability."""
    rules = (each for feature in features() for each in feature.purge_rules().items())
    return {kind: rule for kind, rule in rules if isinstance(rule, Dependants)}


def _orphaned_rulings(vault: OpenVault, purged: Purged) -> Iterator[str]:
    """A ruling spells out a name, and must not outlive the last claim that used it."""
    ledger, workspace = vault.ledger, purged.workspace
    rulings = [e for e in ledger.current(Ruling, workspace) if e.record.kind is not RulingKind.UPDATE]
    if not rulings:
        return
    going = (version for memory_id in purged.memories for version in versions_of(vault, memory_id))
    staying = (e.record for e in ledger.current(Claim, workspace) if e.subject not in purged.memories)
    lost, kept = (
        {plain_name(name) for c in claims if isinstance(c, Claim) for name in names_in(c)}
        for claims in (going, staying)
    )
    for entry in rulings:
        if not (lost - kept).isdisjoint(map(plain_name, (entry.record.name, entry.record.target))):
            yield entry.subject


CORE_RULES: PurgeRules = {
    **dict.fromkeys((Source, Snapshot, Session, SessionEvent), Reached.WITH_ITS_SUBJECT),
    **dict.fromkeys((Memory, Claim, Candidate, HeldPassage), Reached.WITH_ITS_SUBJECT),
    **dict.fromkeys(
        (Attestation, Extracted, ReplacedBy, RestsOn, Takeaway, Vectors), Reached.WITH_ITS_SUBJECT
    ),
    **dict.fromkeys((Workspace, Written, HeldPolicy, ClockCheck, Redating, Loaded, LeftOut), Reached.NEVER),
    **dict.fromkeys((Purge, Certificate, Tombstone, Revocation, Restriction), Reached.NEVER),
    Ruling: Dependants(_orphaned_rulings),
}
