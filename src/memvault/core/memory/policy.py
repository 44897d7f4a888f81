"""The admission policy: what becomes of a candidate, given what is known about it."""

from memvault.domain.admission import SUPPORTED_MIN, UNCERTAIN_MIN, Outcome, Reason, Signals
from memvault.domain.value import Value

POLICY_VERSION = "1"
"""Attestations name it. Raise it whenever `decide` could answer differently."""


class Decision(Value):
    """What becomes of a candidate, and why."""

    outcome: Outcome
    reasons: tuple[Reason, ...]


def decide(signals: Signals) -> Decision:
    obstacles = _obstacles(signals)
    if Reason.UNSUPPORTED in obstacles and not signals.manual:
        return Decision(outcome=Outcome.DISCARD, reasons=(Reason.UNSUPPORTED,))
    if obstacles:
        return Decision(outcome=Outcome.QUARANTINE, reasons=obstacles)
    if signals.temporary:
        return Decision(outcome=Outcome.ACTIVATE_TTL, reasons=(Reason.SUPPORTED, Reason.TEMPORARY))
    return Decision(outcome=Outcome.AUTO_ACTIVATE, reasons=(Reason.SUPPORTED,))


def _obstacles(signals: Signals) -> tuple[Reason, ...]:
    verification = signals.verification
    unsupported = bool(verification.mismatches) or verification.support < UNCERTAIN_MIN
    applies = {
        Reason.UNSUPPORTED: unsupported,
        Reason.UNCERTAIN: not unsupported and verification.support < SUPPORTED_MIN,
        Reason.RESTRICTED: signals.restricted,
        Reason.CONFLICT: signals.conflict,
        Reason.SELF_ATTESTED: signals.self_attested,
        Reason.NEW_TYPE: signals.new_type,
        Reason.MANUAL: signals.manual,
        **dict.fromkeys(verification.risks, True),
    }
    return tuple(reason for reason in Reason if applies.get(reason))
