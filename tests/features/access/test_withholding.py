"""What a withheld or revoked memory does to those around it must not give it away, or take them with it."""

import pytest

from memvault import Query
from memvault.errors import NotFound
from tests.support.vaults import values

KILN = Query.select(subject="kiln")


@pytest.fixture
def agent(agent_with):
    with agent_with(write=True) as vault:
        yield vault


def place(vault, town, **more):
    return vault.remember(f"The kiln is in {town}.", subject="kiln", key="place", value=town, **more)


def history(vault, **more):
    return [memory.claim.value for memory in vault.history(subject="kiln", **more).memories]


def test_what_a_withheld_claim_superseded_is_withheld_with_it(owner, agent):
    ids = [
        place(owner, town, valid_from=f"{year}-01-01").id for town, year in (("Bonn", 2019), ("Oslo", 2020))
    ]
    before = agent.query(KILN).receipt
    secret = place(owner, "Lyon", valid_from="2021-01-01", sensitivity="high").id
    assert history(owner) == ["Bonn", "Oslo", "Lyon"]
    assert history(agent) == history(agent, known_at=before.clock) == []
    assert agent.recall("kiln", explain=True, as_of="2020-06-01").considered == ()
    assert (agent.census().subjects, agent.journal().sections) == ({}, ())
    for each in ids:
        with pytest.raises(NotFound):
            agent.inspect(each)
    owner.retract(secret)
    assert history(agent) == ["Bonn", "Oslo"]
    assert [version.valid_to for version in agent.inspect(ids[1]).versions] == [None]


def test_a_claim_shows_no_end_until_its_withheld_successor_takes_over(owner, agent):
    oslo = place(owner, "Oslo", valid_to="2300-01-01").id
    before = agent.inspect(oslo)
    place(owner, "Lyon", valid_from="2200-01-01", sensitivity="high")
    assert owner.inspect(oslo).memory.valid_to.year == 2200
    assert agent.inspect(oslo) == before
    assert [values(agent.query(KILN.at(as_of=f"{year}-01-01"))) for year in (2250, 2350)] == [["Oslo"], []]


@pytest.mark.parametrize("town", ["Oslo", "Lyon"], ids=["restatement", "rival"])
def test_a_withheld_restatement_or_rival_leaves_no_trace_in_a_claims_record(owner, agent, town):
    oslo = place(owner, "Oslo").id
    before = agent.inspect(oslo)
    place(owner, town, reliability="email", sensitivity="high")
    assert len(owner.inspect(oslo).versions) == 2
    assert agent.inspect(oslo) == before


def test_a_withheld_correction_is_not_named(owner, agent):
    oslo = place(owner, "Oslo").id
    [correction] = owner.correct(oslo, value="Lyon", reason="It moved to Lyon.").memories
    owner.classify(correction.citations[0].source_id, sensitivity="high")
    assert history(agent) == []


@pytest.mark.parametrize("guard", ["withheld", "revoked"])
def test_a_claim_is_served_whether_or_not_it_agrees_with_one_that_is_out_of_sight(owner, agent, guard):
    held = place(owner, "Oslo", sensitivity="high" if guard == "withheld" else "low").id
    if guard == "revoked":
        owner.revoke(held)
    for town in ("Oslo", "Lyon"):
        passage = owner.remember(f"The kiln is in {town}.", reliability="email").id
        reply = place(agent, town, cites=passage)
        assert (reply.outcome, reply.reasons) == ("admitted", ("Its evidence supports it.",))
        assert values(agent.query(KILN)) == [town]
        assert agent.inspect(reply.id).attestations == ()
        owner.retract(reply.id)


def test_revoking_a_passage_takes_the_claims_that_quote_it_out_of_use(owner, agent):
    passage = owner.remember("The kiln is in Oslo.").id
    claim = place(owner, "Oslo", cites=passage).id
    owner.revoke(passage)
    assert (owner.recall("kiln").results, history(agent)) == ((), [])
    assert owner.inspect(claim).memory.status == "do_not_use"
    owner.revoke(passage, revoked=False)
    assert [result.status for result in agent.query(KILN).results] == ["fresh"]


def test_a_derived_claim_does_not_name_a_withheld_input(owner, agent):
    oslo = place(owner, "Oslo").id
    derived = owner.derive(KILN, "Pots are made up north.", subject="pots", key="origin", value="north").id
    assert agent.inspect(derived).memory.claim.derived_from == (oslo,)
    place(owner, "Lyon", sensitivity="high")
    assert oslo not in agent.inspect(derived).model_dump_json() + agent.replay(derived).model_dump_json()


def test_a_workspace_of_withheld_memory_looks_like_an_empty_one(owner, agent):
    empty = agent.recall("kiln")
    place(owner, "Lyon", sensitivity="high")
    reply = agent.recall("kiln")
    assert (reply.notices, reply.receipt.embedder) == (empty.notices, empty.receipt.embedder)
