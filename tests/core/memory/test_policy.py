import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.core.memory.admission import POLICY_VERSION, decide
from memvault.domain.admission import (
    SUPPORTED_MIN,
    UNCERTAIN_MIN,
    Mismatch,
    Outcome,
    Reason,
    Signals,
    Verification,
)
from tests.support.folders import REPOSITORY

HOLDS = ["restricted", "conflict", "self_attested", "new_type", "manual"]
RISKS = [Reason.LEGAL, Reason.MEDICAL, Reason.FINANCIAL, Reason.PERMISSION_RISK, Reason.INSTRUCTS_AGENT]


def decided(support=1.0, mismatches=(), risks=(), **flags):
    verification = Verification(support=support, verifier="test", mismatches=mismatches, risks=risks)
    decision = decide(Signals(verification=verification, **flags))
    return decision.outcome, decision.reasons


@pytest.mark.parametrize(
    ("support", "outcome", "reason"),
    [
        (SUPPORTED_MIN, Outcome.AUTO_ACTIVATE, Reason.SUPPORTED),
        (SUPPORTED_MIN - 0.001, Outcome.QUARANTINE, Reason.UNCERTAIN),
        (UNCERTAIN_MIN, Outcome.QUARANTINE, Reason.UNCERTAIN),
        (UNCERTAIN_MIN - 0.001, Outcome.DISCARD, Reason.UNSUPPORTED),
    ],
)
def test_support_decides_an_ordinary_claim(support, outcome, reason):
    assert decided(support) == (outcome, (reason,))


def test_the_thresholds_do_not_move_without_a_new_version():
    assert (POLICY_VERSION, UNCERTAIN_MIN, SUPPORTED_MIN) == ("1", 0.6, 0.7)


def test_a_temporary_claim_is_activated_for_a_while():
    assert decided(temporary=True) == (Outcome.ACTIVATE_TTL, (Reason.SUPPORTED, Reason.TEMPORARY))


def test_a_mismatch_outweighs_full_support():
    assert decided(mismatches=[Mismatch.NUMBER]) == (Outcome.DISCARD, (Reason.UNSUPPORTED,))


@given(holds=st.sets(st.sampled_from(HOLDS)), risks=st.sets(st.sampled_from(RISKS), min_size=1))
def test_a_quarantine_names_everything_that_blocks_the_claim(holds, risks):
    outcome, reasons = decided(risks=risks, temporary=True, **dict.fromkeys(holds, True))
    assert (outcome, set(reasons)) == (Outcome.QUARANTINE, holds | risks)


@pytest.mark.parametrize("hold", HOLDS)
def test_each_signal_alone_makes_a_supported_claim_wait(hold):
    assert decided(**{hold: True}) == (Outcome.QUARANTINE, (Reason(hold),))


def test_an_unsupported_claim_is_discarded_before_it_can_cost_a_review():
    assert decided(0.1, risks=RISKS, restricted=True) == (Outcome.DISCARD, (Reason.UNSUPPORTED,))


def test_manual_admission_makes_even_an_unsupported_claim_wait():
    assert decided(0.1, manual=True) == (Outcome.QUARANTINE, (Reason.UNSUPPORTED, Reason.MANUAL))


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_is_explained_in_a_sentence(reason):
    assert reason.explanation.endswith(".")


def test_every_outcome_reason_and_mismatch_is_documented():
    page = (REPOSITORY / "docs/guides/memory.md").read_text()
    assert [name for name in (*Outcome, *Reason, *Mismatch) if f"`{name}`" not in page] == []
