"""Revoked quotes, memory that is unfit for a use, and notes that an agent would guard too little."""

import pytest

from memvault import Query
from memvault.errors import Forbidden
from tests.support.outcomes import ids


@pytest.fixture
def vault(loaded_models, open_vault):
    return open_vault()


def derive(vault, question, key, limit=1):
    return vault.derive(
        Query.select(question, limit=limit), f"Pots have a {key}.", subject="pots", key=key, value="yes"
    ).id


def test_nothing_derived_from_a_revoked_memory_is_served_at_any_depth(owner, agent_with):
    agent = agent_with()
    secret, _ = (owner.remember(f"The kiln is {where}.").id for where in ("at canary street", "hot"))
    first = derive(owner, "kiln", "glaze", limit=2)
    second = owner.derive(
        Query.select(key="glaze"), "Pots shine.", subject="pots", key="look", value="shiny"
    ).id

    owner.revoke(secret)
    owner.revoke(first, revoked=False)

    assert "canary" not in str(
        (agent.recall("pots"), agent.history(subject="pots"), owner.query(Query.select()))
    )
    assert [owner.inspect(each).memory.status for each in (first, second)] == ["do_not_use"] * 2
    assert owner.review().groups == ()
    owner.revoke(second)
    owner.revoke(secret, revoked=False)
    assert [(each.id, each.status) for each in agent.query(Query.select()).results] == [(first, "fresh")]


def test_approving_a_claim_does_not_bring_back_a_quote_that_was_revoked_while_it_waited(
    loaded_models, open_vault, monkeypatch
):
    monkeypatch.setenv("MEMVAULT_ADMISSION", "manual")
    vault = open_vault()
    passage = vault.remember("The kiln is in Oslo.").id
    claim = vault.remember(
        "The kiln is in Oslo.", subject="kiln", key="place", value="Oslo", cites=passage, as_agent=True
    )
    vault.revoke(passage)
    vault.approve(claim.id)
    assert vault.recall("kiln").results == ()
    vault.revoke(passage, revoked=False)
    assert ids(vault.recall("kiln")) == [claim.id]


def test_a_derived_claim_does_not_quote_the_supporters_of_its_inputs(vault, clock):
    for text in ("The kiln is in Oslo.", "A canary saw the kiln in Oslo."):
        clock.advance(days=1)
        vault.remember(text, subject="kiln", key="place", value="Oslo", cites=vault.remember(text).id)
    assert len(vault.query(Query.select(key="place")).results[0].citations) == 2
    [derived] = vault.derive(
        Query.select(key="place"), "Pots are Nordic.", subject="pots", key="from", value="north"
    ).memories
    assert [citation.quote for citation in derived.citations] == ["The kiln is in Oslo."]


def test_memory_that_is_unfit_for_a_use_takes_up_no_place(vault, clock):
    sound = vault.remember(
        "The spare kiln is kept in the shed.", subject="spare", key="place", value="shed"
    ).id
    for number in range(12):
        for town, reliability in (("Oslo", "direct_note"), ("Lyon", "email")):
            clock.advance(seconds=1)
            vault.remember(
                f"The kiln is in {town}.",
                subject=f"kiln {number}",
                key="place",
                value=town,
                reliability=reliability,
            )
    assert sound not in ids(vault.recall("where is the kiln?", limit=6))

    for wanted in (Query.select("where is the kiln?", limit=1), Query.select(key="place", limit=1)):
        reply = vault.query(wanted, use="external_draft")
        assert (ids(reply), reply.state) == ([sound], "current")
        assert "not fresh enough" in reply.notices[0]
        assert vault.replay(reply.receipt).outcome == "exact"


def test_a_disputed_claim_does_not_pass_for_fresh_as_its_own_passage(vault):
    passage = vault.remember("The kiln is in Oslo.").id
    vault.remember("The kiln is in Oslo.", subject="kiln", key="place", value="Oslo", cites=passage)
    vault.remember("The kiln is in Lyon.", subject="kiln", key="place", value="Lyon", reliability="email")
    reply = vault.recall("where is the kiln?", use="external_draft")
    assert (reply.results, reply.state) == ((), "conflicting")


def test_an_agent_can_guard_its_note_more_than_the_default_but_not_less(owner, agent_with):
    agent, claim = agent_with(write=True), {"subject": "kiln", "key": "place", "value": "Oslo"}
    for less in ({"sensitivity": "low"}, {"domain": "shared"}):
        for proposer, options in ((agent, {}), (owner, {"as_agent": True})):
            with pytest.raises(Forbidden, match=f"{next(iter(less))}: only the owner"):
                proposer.remember("The kiln is in Oslo.", **claim, **less, **options)
    assert owner.review().groups == ()
    agent.remember("The kiln is in Oslo.", **claim, sensitivity="high")
    owner.remember("The shop is open.", sensitivity="low")
    assert {source.sensitivity for source in owner.list_sources()} == {"high", "low"}
