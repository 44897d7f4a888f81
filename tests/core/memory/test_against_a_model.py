"""The ledger against a naive list of events, on both clocks."""

import random
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memvault import Query
from tests.support.vaults import values

DAYS = 6
KEYS = ("single_key", "multi_key")


def day(number):
    return datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=number)


def believed(facts, key, as_of):
    """`facts` are in order of arrival. One holds from its start to its end, or until another value starts."""
    ordered = sorted((fact for fact in facts if fact["key"] == key), key=lambda fact: fact["start"])
    begun = [fact for fact in ordered if fact["start"] <= as_of]
    return sorted(
        {
            fact["value"]
            for index, fact in enumerate(begun)
            if as_of < fact["end"]
            and (key == "multi_key" or all(later["value"] == fact["value"] for later in begun[index:]))
        }
    )


assertion = st.fixed_dictionaries(
    {
        "key": st.sampled_from(KEYS),
        "value": st.sampled_from("abc"),
        "start": st.integers(0, DAYS - 1),
        "length": st.integers(1, 2 * DAYS),
    }
)
amendment = st.tuples(st.integers(0, 100), st.sampled_from([None, "a", "d"]))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(events=st.lists(st.one_of(assertion, assertion, amendment), min_size=1, max_size=9))
def test_any_history_gives_what_the_naive_model_gives(shared_vault, clock, events):
    vault, facts, past = shared_vault, [], []
    vault.workspace = uuid4().hex
    vault.cardinality("multi_key", "multi")
    for event in events:
        if isinstance(event, dict):
            fact = event | {"end": event["start"] + event["length"]}
            dates = {"valid_from": day(fact["start"]), "valid_to": day(fact["end"])}
            facts = [
                *facts,
                fact
                | {
                    "id": vault.remember(
                        "It is so.", subject="s", key=fact["key"], value=fact["value"], **dates
                    ).id
                },
            ]
        elif facts:
            chosen, value = facts[event[0] % len(facts)], event[1]
            if value is None:
                gone, new = vault.retract(chosen["id"]).memories, []
            else:
                reply = vault.correct(chosen["id"], value=value, valid_to=day(chosen["end"]))
                gone, new = (
                    [m for m in reply.superseded if m.withdrawal],
                    [chosen | {"id": reply.id, "value": value}],
                )
            assert chosen["id"] in {memory.id for memory in gone}
            assert {memory.claim.value for memory in gone} == {chosen["value"]}
            facts = [fact for fact in facts if fact["id"] not in {memory.id for memory in gone}] + new
        past.append((clock.advance(minutes=1), facts))
        clock.advance(minutes=1)
    for known_at, known in past:
        for as_of in range(-1, DAYS + 2):
            results = vault.query(Query.select().at(as_of=day(as_of), known_at=known_at)).results
            for key in KEYS:
                assert sorted(r.claim.value for r in results if r.claim.key == key) == believed(
                    known, key, as_of
                )


def test_after_a_thousand_corrections_only_the_newest_value_is_ever_served(vault):
    chance, newest = random.Random(3), {}
    subjects = [
        f"{colour} {thing}"
        for colour in ("red", "green", "blue", "black", "white")
        for thing in ("van", "boat", "shed", "desk")
    ]
    for number in range(1_000):
        subject, value = chance.choice(subjects), f"room {number}"
        if subject in newest and chance.random() < 0.5:
            reply = vault.correct(newest[subject].id, value=value, text=f"The {subject} is in {value}.")
        else:
            reply = vault.remember(f"The {subject} is in {value}.", subject=subject, key="place", value=value)
        newest[subject] = reply.memories[0]
        served = values(vault.recall(f"where is the {subject}?"))
        assert served[0] == value
        assert set(served) <= {memory.claim.value for memory in newest.values()}
