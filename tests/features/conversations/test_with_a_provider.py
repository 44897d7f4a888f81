import pytest

from tests.support.scripted_model import Failure

pytestmark = pytest.mark.anyio


def story(day, time_of_day, place="the road"):
    return {"world": {"place": place}, "time": {"day": day, "time_of_day": time_of_day}}


async def test_the_provider_rates_and_supersedes_and_is_recorded(script, model, chats):
    await chats.add("c", "Je travaille chez Airbus.")
    script.replies["Ratings"] = script.rating(subject="user: employer", importance=0.95, replaces=[0, 7, -1])
    for _ in range(2):
        added = await chats.add("c", "Désormais je travaille chez Safran.", idempotency_key="2")
    (memory,) = added.memories
    assert (memory.text, memory.importance, memory.subject) == (
        "Désormais je travaille chez Safran.",
        0.95,
        "user: employer",
    )
    assert memory.judge.startswith("openai/scripted")
    assert [each.text for each in added.superseded] == ["Je travaille chez Airbus."]
    await chats.load("copy", await chats.save("c"))
    assert (await chats.context("copy", "travail")).memories[0].importance == 0.95
    assert len(model.requests) == 4


async def test_a_memory_never_supersedes_itself(script, chats):
    script.replies["Ratings"] = script.rating(replaces=[0])
    added = await chats.add("c", "I have a bike. It is gone.")
    assert [memory.state for memory in added.memories] == ["current"]


@pytest.mark.parametrize("reply", ["garbage", {"ratings": []}, Failure(503)])
async def test_the_local_model_judges_when_the_provider_fails(script, chats, reply):
    script.replies["Ratings"] = reply
    await chats.add("c", "I live in Lyon.")
    added = await chats.add("c", "I moved to Oslo.")
    assert added.memories[0].judge.startswith("chat-judge@")
    assert added.superseded[0].text == "I live in Lyon."
    assert added.notices[0].startswith("Judged by the local model")


async def test_nothing_is_sent_beyond_the_budget_or_from_a_restricted_conversation(
    model, connect, monkeypatch
):
    async with connect() as chats:
        await chats.create("private", sensitivity="restricted")
        assert (await chats.add("private", "I live in Lyon.")).memories[0].judge.startswith("chat-judge@")
    monkeypatch.setenv("MEMVAULT_PROVIDER__DAILY_TOKENS", "10")
    async with connect() as chats:
        await chats.create("c")
        assert "daily_tokens" in (await chats.add("c", "I live in Lyon.")).notices[0]
    assert model.requests == []


async def test_the_story_moves_on_and_never_back_and_survives_a_bad_reply(script, chats):
    await chats.update("c", world={"place": "the gate"}, time={"day": 3, "time_of_day": "night"})
    seen = []
    for reply in (
        story(3, "morning"),
        story(1, "noon", "the ford"),
        "garbage",
        {"world": {}, "time": {"day": 9}},
    ):
        script.replies["Story"] = reply
        added = await chats.add("c", "We walk on.")
        seen.append((added.world.place, added.time.day, added.time.time_of_day, len(added.notices)))
    assert seen == [
        ("the road", 4, "morning", 0),
        ("the ford", 4, "morning", 0),
        *[("the ford", 4, "morning", 1)] * 2,
    ]
    assert script.asked["Story"][0]["world"]["place"] == "the gate"
    await chats.update("c", follows_story=False)
    await chats.add("c", "We rest.")
    assert len(script.asked["Story"]) == 4


async def test_a_world_state_is_purged_with_the_words_behind_it(script, chats, inside):
    await chats.add("c", "We sit down.")
    script.replies["Story"] = story(2, "noon", "the hideout")
    (memory,) = (await chats.add("c", "We go to the hideout.")).memories
    (await inside()).forget(memory.id, confirm=memory.id)
    view = await chats.show("c")
    assert (view.world.place, view.time.day) == ("the inn", 2)


async def test_the_providers_knowledge_is_admitted_only_where_its_events_support_it(script, chats):
    events = ["I went swimming in the lake on Monday.", "I went swimming in the lake again on Friday."]
    script.replies["Ratings"] = lambda asked: {
        "ratings": [
            {
                "index": piece["index"],
                "type": "event" if piece["text"] in events else "chatter",
                "importance": 0.3,
            }
            for piece in asked["pieces"]
        ]
    }
    script.replies["Statements"] = {
        "statements": [
            {"cites": [0, 1], "text": "The user went swimming in the lake on Monday and on Friday."},
            {"cites": [0, 1], "text": "The user owns a yacht."},
            {"cites": [0, 5], "text": "The user went swimming."},
        ]
    }
    await chats.add_many("c", [{"text": text} for text in [*events, *["Ok."] * 48]])
    (knowledge,) = (await chats.memories("c", type="knowledge")).memories
    assert knowledge.text.endswith("on Monday and on Friday.")
    assert [citation.quote for citation in knowledge.citations] == events
