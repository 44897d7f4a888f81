from datetime import UTC, datetime, timedelta

import pytest

from tests.support.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, Failure
from tests.support.vaults import texts

pytestmark = pytest.mark.xdist_group("hindsight")


@pytest.fixture
def clock(clock):
    """Hindsight dates its calls by the real one."""
    clock.now = datetime.now(UTC) - timedelta(seconds=1)
    return clock


@pytest.fixture
def vault(hindsight, model, open_vault):
    return open_vault()


def spent(vault):
    return sum(
        day.input_tokens + day.output_tokens
        for day in vault.provider_status().usage
        if day.purpose == "hindsight"
    )


def test_its_inferences_lead_back_to_memory_and_are_charged(vault, script, its_model, keep):
    note = "Ask Q. before you touch prod."
    script.facts = {note: "Quillon guards production."}
    script.observations = {"guards production": "Database migrations need a sign-off from the gatekeeper."}
    keep(vault, note)
    keep(vault, "Database migrations run at night.")
    vault.sync_hindsight()

    question = "who must sign off on database migrations?"
    assert note not in texts(vault.recall(question, effort="deep", engines=["local"]))
    reply = vault.recall(question, effort="deep")
    assert [(each.text, each.engine) for each in reply.results][1:] == [(note, "hindsight")]
    assert "gatekeeper" not in reply.model_dump_json()
    assert len(its_model.requests) > 2
    assert spent(vault) == len(its_model.requests) * (INPUT_TOKENS + OUTPUT_TOKENS)


def test_one_document_that_comes_back_as_several_facts_is_one_result(vault, script, keep):
    script.facts = {"frozen": "Deploys are frozen.", "Fridays": "No deploys happen on Fridays."}
    keep(vault, "Deploys are frozen on Fridays.")
    vault.sync_hindsight()
    reply = vault.recall("are deploys frozen on Fridays?", effort="deep", engines=["hindsight"])
    assert (len(reply.results), reply.engines[0].proposed) == (1, 1)


def test_a_retain_that_yields_nothing_stays_pending(vault, script, its_model, keep, clock, open_vault):
    keep(vault, "Deploys are frozen on Fridays.")
    status = vault.sync_hindsight()
    assert (status.held, status.pending) == (0, 1)
    calls, script.facts = len(its_model.requests), {"Fridays": "Deploys are frozen on Fridays."}
    assert open_vault().sync_hindsight().pending == 1
    assert len(its_model.requests) == calls
    clock.advance(hours=2)
    status = vault.sync_hindsight()
    assert (status.held, status.pending) == (1, 0)


def test_it_waits_for_a_pause_and_for_the_budget_but_removes_at_once(
    vault, hindsight, script, its_model, bank, keep, open_vault, monkeypatch
):
    script.facts = {"Fridays": "Deploys are frozen on Fridays."}
    deploys = keep(vault, "Deploys are frozen on Fridays.")
    vault.pause_provider()
    assert "1 wait: the provider is paused" in vault.sync_hindsight().detail
    assert not its_model.requests
    vault.pause_provider(paused=False)
    assert vault.sync_hindsight().held == 1

    monkeypatch.setenv("MEMVAULT_PROVIDER__DAILY_TOKENS", "5000")
    thrifty, calls = open_vault(), len(its_model.requests)
    keep(thrifty, "The boat is in Bergen.")
    thrifty.retract(deploys)
    status = thrifty.sync_hindsight()
    assert (status.state, status.behind) == ("behind", 1)
    assert "hindsight.budget_share" in status.detail
    assert (hindsight.documents(bank(vault)), len(its_model.requests)) == ({}, calls)


def test_a_provider_that_is_down_costs_nothing(vault, its_model, keep):
    its_model.reply = lambda request: Failure(500)
    keep(vault, "Deploys are frozen on Fridays.")
    status = vault.sync_hindsight()
    assert its_model.requests
    assert (status.held, status.pending, spent(vault)) == (0, 1, 0)
