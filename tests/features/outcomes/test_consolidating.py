import json

import pytest

from memvault.errors import Forbidden
from tests.support.outcomes import attempt, ids
from tests.support.vaults import ledger_length, texts

FRIDAYS, MONDAYS = "Deploys are frozen on Fridays.", "Deploys are frozen on Mondays."
QUESTION = "are deploys frozen on Fridays?"


def test_duplicates_take_one_place_and_are_cited_and_credited_together(vault, notes):
    copies = {vault.remember(text).id for text in [FRIDAYS] * 11 + ["deploys are  frozen on fridays"]}
    vault.import_paths(notes.write("deploys.md", MONDAYS))
    before, length = vault.recall(QUESTION, limit=2), ledger_length(vault)
    planned = vault.consolidate(dry_run=True)
    assert ledger_length(vault) == length

    assert vault.consolidate() == planned

    assert [{memory.id for memory in group} for group in planned.folded] == [copies]
    reply = vault.recall(QUESTION, limit=2)
    served, other = reply.results
    assert ({served.id, *served.duplicates}, other.text) == (copies, MONDAYS)
    assert len({citation.source_id for citation in served.citations}) == 5
    assert [vault.replay(each.receipt).outcome for each in (before, reply)] == ["exact", "exact"]
    assert vault.consolidate().folded == ()
    report = attempt(vault, QUESTION, "failure", limit=2, used=[served.id])
    assert {memory.id for memory in report.served if memory.credited} == copies


def test_the_same_words_about_another_thing_person_or_day_are_no_duplicates(vault, notes):
    notes.write("owners.md", "# Billing\n\nAda is the owner.\n\n# Search\n\nAda is the owner.\n")
    said = [("Ada", "01", "I live in Oslo."), ("Bo", "01", "I live in Oslo.")]
    said += [("Ada", day, "I ran a marathon yesterday.") for day in ("02", "09")]
    lines = ({"speaker": who, "time": f"2026-03-{day}T10:00:00Z", "text": text} for who, day, text in said)
    notes.write("chat.jsonl", "\n".join(map(json.dumps, lines)))
    vault.import_paths(notes)
    assert len(vault.browse().memories) == 6
    assert vault.consolidate().folded == ()


def test_a_fold_neither_hides_a_copy_from_those_who_may_read_it_nor_shows_another(owner, agent_with):
    guarded, plain = (owner.remember(FRIDAYS, sensitivity=each).id for each in ("high", "low"))
    agent = agent_with(curate=True)
    assert agent.consolidate().folded == ()
    with pytest.raises(Forbidden, match="curate"):
        agent_with("plain").consolidate()
    assert len(owner.consolidate().folded) == 1

    reply = agent.recall(QUESTION, explain=True)
    assert (ids(reply), guarded in reply.model_dump_json()) == ([plain], False)
    owner.forget(plain, confirm=plain)
    assert owner.recall(QUESTION).results == ()


def test_what_keeps_helping_is_promoted_into_the_brief_until_it_stops(vault, notes):
    def brief():
        return vault.session_context("monday", agent="codex", occasion="start").text

    vault.import_paths(notes.write("deploys.md", FRIDAYS))
    helping = vault.recall(QUESTION).results[0].id
    attempt(vault, QUESTION, "success", times=2)
    assert vault.consolidate().promoted == ()
    attempt(vault, QUESTION, "success")
    score = vault.recall(QUESTION).results[0].score
    assert FRIDAYS not in brief()

    assert [memory.id for memory in vault.consolidate().promoted] == [helping]

    assert vault.recall(QUESTION).results[0].score == pytest.approx(score + 0.05, abs=1e-4)
    assert f'Keeps helping:\n- "{FRIDAYS}"' in brief()
    vault.revoke(helping)
    assert FRIDAYS not in brief()
    vault.revoke(helping, revoked=False)
    attempt(vault, QUESTION, "failure", times=2)
    assert (FRIDAYS in brief(), texts(vault.recall(QUESTION))) == (False, [FRIDAYS])
