"""What orders a conversation's memories, and that the gate still decides which take part."""

import pytest

pytestmark = pytest.mark.anyio

HINT = "What is the password hint?"


def ids(reply):
    return [memory.id for memory in reply.memories]


async def kept(chats, text, **given):
    return (await chats.remember("c", text, **given)).memories[0].id


async def test_of_equal_matches_the_more_important_leads_and_a_repeat_falls_behind_another_matter(chats):
    high = await kept(chats, "The ferry leaves at noon.", importance=0.7)
    low = await kept(chats, "The ferry leaves at noon!", importance=0.6)
    other = await kept(chats, "The kiosk has tickets for the ferry.", importance=0.6)
    assert ids(await chats.recall("c", "ferry")) == [high, other, low]


async def test_of_equal_events_the_later_leads(chats):
    early = await kept(chats, "The ferry was late.", type="event", importance=0.3)
    await chats.add_many("c", [{"text": "Ok."}] * 20)
    late = await kept(chats, "The ferry was late!", type="event", importance=0.3)
    assert ids(await chats.recall("c", "ferry")) == [late, early]
    old, new = [(await chats.explain("c", each, query="ferry")).score_parts for each in (early, late)]
    assert old["recency"] < new["recency"]


async def test_an_important_fact_is_in_every_context_after_what_was_asked_for(chats):
    vital = await kept(chats, "Allergic to peanuts.", importance=0.9)
    await kept(chats, "Owns a green umbrella.", importance=0.2)
    asked = await kept(chats, "The Kubernetes cluster scales at night.", importance=0.2)
    assert ids(await chats.context("c", "Kubernetes autoscaling")) == [asked, vital]


@pytest.mark.parametrize("way", ["revoke", "forget"])
@pytest.mark.parametrize("gone", [0, 1], ids=["old", "new"])
async def test_an_old_fact_leads_to_the_new_only_while_the_gate_passes_both(chats, inside, way, gone):
    said = ("The password hint is my first school.", "Cucumber.")
    both = [await kept(chats, text, subject="k1", importance=0.3) for text in said]
    assert ids(await chats.recall("c", HINT)) == both[1:]
    vault, memory = await inside(), both[gone]
    vault.revoke(memory) if way == "revoke" else vault.forget(memory, confirm=memory)
    assert ids(await chats.recall("c", HINT)) == []
