import pytest

from memvault.errors import NotFound

SECRET = "The canary launch is planned for the ninth of May."


def test_a_revoked_passage_takes_its_event_out_of_working_memory(vault, talk):
    monday = talk("monday").send("prompt", SECRET).send("reply", "Next step: book the hall.")
    [event] = vault.working_search(monday.id, "canary").events
    vault.working_pin(monday.id, event.id)
    passage = vault.recall("canary launch").results[0].id

    def showing_it():
        shown = (
            vault.working_search(monday.id, "canary"),
            vault.working_search(monday.id),
            vault.working_map(monday.id),
            vault.list_sessions(),
            vault.journal(),
            monday.context("compaction"),
            talk("tuesday").context("start"),
        )
        return ["canary" in str(each) for each in shown]

    assert all(showing_it())
    vault.revoke(passage)
    assert not any(showing_it())
    for call in (vault.working_open, vault.working_pin):
        with pytest.raises(NotFound, match="no such event"):
            call(monday.id, event.id)
    assert len(vault.working_search(monday.id, "hall").events) == 1
    vault.revoke(passage, revoked=False)
    assert all(showing_it())


def test_an_event_returns_only_when_all_its_passages_do(vault, talk):
    monday = talk("monday").send(
        "prompt", " ".join(f"Canary launch {n} is planned for May." for n in range(80))
    )
    passages = [memory.id for memory in vault.browse().memories][:2]
    for passage in passages:
        vault.revoke(passage)
    vault.revoke(passages[1], revoked=False)
    assert vault.working_search(monday.id, "canary").events == ()
