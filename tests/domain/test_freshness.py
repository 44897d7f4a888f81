import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.domain.freshness import Event, Freshness, after, shown

histories = st.lists(st.sampled_from(Event))


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ("", "fresh"),
        ("EVIDENCE_CHANGED", "changed"),
        ("EVIDENCE_CHANGED VERIFIED", "fresh"),
        ("EVIDENCE_CHANGED DOUBTED", "needs_review"),
        ("DOUBTED EVIDENCE_CHANGED", "changed"),
        ("DOUBTED EXPIRED APPROVED", "fresh"),
        ("EXPIRED", "stale"),
        ("EXPIRED RENEWED", "fresh"),
        ("EXPIRED EVIDENCE_CHANGED VERIFIED", "stale"),
        ("EXPIRED SOURCE_OUT_OF_REACH", "unavailable"),
        ("DOUBTED DISPUTED", "conflicting"),
        ("DISPUTED ENDED", "historical_only"),
        ("DOUBTED REVOKED", "do_not_use"),
        ("DOUBTED REVOKED REINSTATED", "needs_review"),
    ],
)
def test_transitions(events, status):
    assert shown(after((), *(Event[name] for name in events.split()))) == status


def test_every_state_can_be_reached():
    assert {shown(after((), event)) for event in Event} == set(Freshness)


@given(histories, histories)
def test_only_reinstating_lifts_a_revocation(before, since):
    since = [event for event in since if event is not Event.REINSTATED]
    assert shown(after((), *before, Event.REVOKED, *since)) is Freshness.DO_NOT_USE


@given(histories, st.sampled_from(Event))
def test_an_event_delivered_twice_counts_once(before, event):
    assert after((), *before, event, event) == after((), *before, event)
