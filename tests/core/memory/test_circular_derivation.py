"""A claim that would replace its own ground is doubted for it, and then no longer replaces it."""

import pytest

from memvault import Query
from memvault.core.memory import writer


@pytest.fixture
def doubted(vault, monkeypatch):
    rounds, arrange = iter(range(100)), writer.arrange
    monkeypatch.setattr(writer, "arrange", lambda *given: (next(rounds), arrange(*given))[1])  # Or it hangs.
    vault.remember("The shop uses npm.", subject="shop", key="tool", value="npm")
    claim = derive(vault, "CI", "shop")
    vault.remember("The shop uses pnpm.", subject="shop", key="tool", value="pnpm")
    assert served(vault, "CI") == [(claim.id, "needs_review")]
    return claim


def derive(vault, subject, ground):
    query = Query.select(subject=ground)
    return vault.derive(query, f"{subject} needs npm.", subject=subject, key="needs", value="npm")


def served(vault, subject):
    return [(each.id, each.status) for each in vault.query(Query.select(subject=subject)).results]


def test_a_claim_derived_from_a_doubted_one_does_not_replace_it(vault, doubted):
    assert derive(vault, "CI", "CI").superseded == ()
    assert served(vault, "CI") == [(doubted.id, "needs_review")]


def test_a_circle_through_another_claim_ends_in_review(vault, doubted):
    derive(vault, "Staging", "CI")
    derive(vault, "CI", "Staging")
    assert [status for _, status in served(vault, "CI")] == ["needs_review"]


def test_a_claim_derived_afresh_from_sound_ground_replaces_the_doubted_one(vault, doubted):
    again = derive(vault, "CI", "shop")
    assert served(vault, "CI") == [(again.id, "fresh")]
