"""The one state machine of freshness, and how fresh a memory must be for each use.

A memory is in a set of conditions, which events add and clear. It shows the gravest of them.
"""

from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from memvault.domain.classification import Sensitivity


class Freshness(StrEnum):
    """The status of a memory, from least to most grave."""

    FRESH = "fresh"
    STALE = "stale"
    UNAVAILABLE = "unavailable"
    CHANGED = "changed"
    NEEDS_REVIEW = "needs_review"
    CONFLICTING = "conflicting"
    HISTORICAL_ONLY = "historical_only"
    DO_NOT_USE = "do_not_use"


class Event(Enum):
    """What changes the conditions of a memory."""

    EVIDENCE_CHANGED = auto()
    VERIFIED = auto()
    DOUBTED = auto()
    EXPIRED = auto()
    RENEWED = auto()
    APPROVED = auto()
    SOURCE_OUT_OF_REACH = auto()
    DISPUTED = auto()
    ENDED = auto()
    REVOKED = auto()
    REINSTATED = auto()


Conditions = tuple[Freshness, ...]

_UNSETTLED = (Freshness.CHANGED, Freshness.NEEDS_REVIEW)
_ADDS_AND_CLEARS: dict[Event, tuple[Conditions, Conditions]] = {
    Event.EVIDENCE_CHANGED: ((Freshness.CHANGED,), _UNSETTLED),
    Event.VERIFIED: ((), _UNSETTLED),
    Event.DOUBTED: ((Freshness.NEEDS_REVIEW,), _UNSETTLED),
    Event.EXPIRED: ((Freshness.STALE,), ()),
    Event.RENEWED: ((), (Freshness.STALE,)),
    Event.APPROVED: ((), (*_UNSETTLED, Freshness.STALE)),
    Event.REVOKED: ((Freshness.DO_NOT_USE,), ()),
    Event.REINSTATED: ((), (Freshness.DO_NOT_USE,)),
    # These three depend on the time asked about, so they are applied when a memory is shown, never stored.
    Event.SOURCE_OUT_OF_REACH: ((Freshness.UNAVAILABLE,), ()),
    Event.DISPUTED: ((Freshness.CONFLICTING,), ()),
    Event.ENDED: ((Freshness.HISTORICAL_ONLY,), ()),
}


def after(conditions: Iterable[Freshness], *events: Event) -> Conditions:
    held = set(conditions)
    for event in events:
        added, cleared = _ADDS_AND_CLEARS[event]
        held = held.difference(cleared).union(added)
    return tuple(condition for condition in Freshness if condition in held) if held else ()


def shown(conditions: Conditions) -> Freshness:
    return conditions[-1] if conditions else Freshness.FRESH


class Use(StrEnum):
    """What a memory is wanted for."""

    EXTERNAL_DRAFT = "external_draft"
    INTERNAL_DRAFT = "internal_draft"
    DECISION_SUPPORT = "decision_support"
    INTERACTION_BRIEF = "interaction_brief"
    STRATEGIC_ANALYSIS = "strategic_analysis"
    AUDIT_AND_PROOF = "audit_and_proof"
    EXTERNAL_SYSTEM_UPDATE = "external_system_update"


class Checks(NamedTuple):
    """What a use can bear."""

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
