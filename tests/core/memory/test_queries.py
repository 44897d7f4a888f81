import pytest

from memvault import Query, Receipt, Vault
from memvault.errors import InvalidInput
from tests.support.folders import EXAMPLES
from tests.support.vaults import values


@pytest.fixture
def stocked(either_vault):
    for subject, value, year, reliability in (
        ("van", "Lyon", 2020, "confirmed_decision"),
        ("van", "Oslo", 2024, "confirmed_decision"),
        ("boat", "Brest", 2025, "email"),
    ):
        options = {"valid_from": f"{year}-01-01", "reliability": reliability}
        either_vault.remember(
            f"The {subject} is kept in {value}.", subject=subject, key="place", value=value, **options
        )
    return either_vault


def test_steps_compose_and_survive_serialisation(stocked):
    places, van = Query.select(key="place"), Query.select(subject="van")
    expected = [
        (places.rank("recency"), ["Brest", "Oslo"]),
        (places.rank("confidence"), ["Oslo", "Brest"]),
        (places.decay(20_000).rank("reliability"), ["Oslo", "Brest"]),
        (places.at(as_of="2021-01-01"), ["Lyon"]),
        (van.combine(van.at(as_of="2021-01-01")), ["Oslo", "Lyon"]),
        (places.combine(van, "difference"), ["Brest"]),
        (places.combine(van, "intersection"), ["Oslo"]),
        (places.rank("confidence").compose(10), ["Oslo"]),
        (Query.select("where is it kept?", subject="boat"), ["Brest"]),
    ]
    for query, wanted in expected:
        assert values(stocked.query(Query.model_validate_json(query.model_dump_json()))) == wanted


def test_a_bad_step_names_its_field():
    with pytest.raises(InvalidInput, match="by"):
        Query.select().rank("colour")
    with pytest.raises(InvalidInput, match="half_life_days"):
        Query.select().decay(0)


def test_explain_says_what_became_of_each_memory(stocked):
    stocked.remember(
        "The van is kept in Oslo.", subject="van", key="place", value="Oslo", valid_from="2025-06-01"
    )
    reply = stocked.recall("van kept place zeppelin", explain=True, limit=4, budget_tokens=8)
    verdicts = sorted(
        (each.text[-6:], each.verdict.value, each.reason.split(" mem_")[0][:17]) for each in reply.considered
    )
    assert [verdict[:2] for verdict in verdicts] == [
        (" Lyon.", "left_out"),
        (" Oslo.", "merged"),
        (" Oslo.", "served"),
        ("Brest.", "left_out"),
    ]
    assert ("superseded" in verdicts[0][2], reply.unmentioned) == (True, ("zeppelin",))


def test_a_derived_claim_records_its_query_inputs_and_models(stocked):
    query = Query.select("where are the vehicles kept?", limit=2)
    inputs = stocked.query(query)
    derived = stocked.derive(
        query, "The fleet is spread over two countries.", subject="fleet", key="spread", value="two countries"
    )
    inspected = stocked.inspect(derived.id)
    assert inspected.memory.claim.derived_from == inspected.derivation.results == inputs.receipt.results
    assert (inspected.derivation.query, inspected.derivation.embedder) == (query, inputs.receipt.embedder)
    assert (inspected.memory.reliability, len(inspected.memory.citations)) == ("inference", 2)
    assert stocked.replay(derived.id).outcome == "exact"
    assert stocked.verify().ok


def test_a_derived_claim_is_as_guarded_as_any_of_its_inputs(server, notes):
    with Vault(url=server.url, token=server.token) as owner:
        owner.import_paths(
            notes.write("a.md", "Apples are sold in May."), notes.write("b.md", "Apples are sold to Bo.")
        )
        derived = owner.derive(
            Query.select("apples sold"), "Bo buys in May.", subject="Bo", key="buys", value="in May"
        )
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent:
            assert values(agent.query(Query.select())) == ["in May"]
            owner.import_paths(notes / derived.memories[0].citations[1].source, sensitivity="high")
            assert values(agent.query(Query.select())) == []


def test_receipts_replay_exactly_after_ten_thousand_more_writes_and_a_rebuild(vault, notes):
    vault.import_paths(EXAMPLES)
    claim = vault.remember("The freeze ends in January.", subject="freeze", key="end", value="January")
    questions = ("when are deploys frozen?", "who owns billing", "when does the freeze end", "violin")
    before = [vault.recall(question, half_life_days=10) for question in questions]
    vault.correct(claim.id, value="March")
    vault.retract(before[0].results[0].id)
    notes.write_conversation("chat.jsonl", *({"text": f"Deploy {n} frozen"} for n in range(5_000)))
    vault.import_paths(notes)
    assert vault.status().ledger_entries > before[0].receipt.position + 10_000
    vault.rebuild()
    with Vault() as reopened:
        for reply in before:
            replayed = reopened.replay(Receipt.model_validate_json(reply.receipt.model_dump_json()))
            assert (replayed.outcome, replayed.results) == ("exact", reply.results)


def test_replay_names_each_divergence(server, notes):
    with Vault(url=server.url, token=server.token) as owner:
        owner.import_paths(notes.write("a.md", "Apples keep.\n\nApples are red."))
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent:
            receipt = agent.recall("apples").receipt

            def outcome(**changes):
                return agent.replay(receipt.model_copy(update=changes)).outcome

            assert outcome() == "exact"
            assert outcome(results=receipt.results[::-1]) == "mismatch"
            assert outcome(embedder="another") == outcome(ranker="0") == "unavailable_models"
            assert outcome(position=10**6) == outcome(chain_hash="00") == "integrity_unknown"
            owner.import_paths(notes / "a.md", sensitivity="high")
            assert outcome() == outcome(contract=owner.recall("apples").receipt.contract) == "missing_inputs"
