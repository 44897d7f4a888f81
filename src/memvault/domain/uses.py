"""What a memory is wanted for, and what that purpose can bear."""

from enum import StrEnum
from typing import NamedTuple

from memvault.domain.classification import Sensitivity
from memvault.domain.freshness import Freshness


class Use(StrEnum):
    EXTERNAL_DRAFT = "external_draft"
    INTERNAL_DRAFT = "internal_draft"
    DECISION_SUPPORT = "decision_support"
    INTERACTION_BRIEF = "interaction_brief"
    STRATEGIC_ANALYSIS = "strategic_analysis"
    AUDIT_AND_PROOF = "audit_and_proof"
    EXTERNAL_SYSTEM_UPDATE = "external_system_update"


class Checks(NamedTuple):
    max_sensitivity: Sensitivity
    statuses: frozenset[Freshness]


_SOUND = frozenset((Freshness.FRESH,))
_UNCONFIRMED = _SOUND | {Freshness.STALE, Freshness.UNAVAILABLE}
_ANY = frozenset(Freshness)

CHECKS = {
    Use.EXTERNAL_SYSTEM_UPDATE: Checks(Sensitivity.LOW, _SOUND),
    Use.EXTERNAL_DRAFT: Checks(Sensitivity.MEDIUM, _SOUND),
    Use.INTERACTION_BRIEF: Checks(Sensitivity.MEDIUM, _UNCONFIRMED),
    Use.INTERNAL_DRAFT: Checks(Sensitivity.HIGH, _UNCONFIRMED | {Freshness.CHANGED, Freshness.CONFLICTING}),
    Use.STRATEGIC_ANALYSIS: Checks(Sensitivity.HIGH, _ANY),
    Use.DECISION_SUPPORT: Checks(Sensitivity.RESTRICTED, _ANY),
    Use.AUDIT_AND_PROOF: Checks(Sensitivity.RESTRICTED, _ANY),
}
EXTERNAL_USES = (Use.EXTERNAL_DRAFT, Use.EXTERNAL_SYSTEM_UPDATE)
