import pytest

from memvault.domain.classification import Sensitivity
from memvault.domain.contract import OWNER_CONTRACT, Contract, reading_up_to
from memvault.features.hindsight.connection import api_of
from memvault.features.hindsight.documents import tags_readable_by
from tests.support.servers import eventually
from tests.support.vaults import opened, texts

DEPLOYS = "Deploys are frozen on Fridays."

pytestmark = pytest.mark.xdist_group("hindsight")


def report(reply):
    return next(each for each in reply.engines if each.engine == "hindsight")


def ask_it(vault, question, **more):
    return vault.recall(question, effort="deep", engines=["hindsight"], **more)


@pytest.fixture
def deploys(vault, keep):
    memory = keep(vault, DEPLOYS)
    keep(vault, "Tuning the autoscaler took a week.")
    keep(vault, "Lunch is at noon on Fridays.")
    vault.sync_hindsight()
    return memory


def test_deep_asks_it_and_the_receipt_replays_while_it_is_away(vault, hindsight, deploys):
    reply = ask_it(vault, "when are deploys frozen?")
    assert [(each.text, each.engine) for each in reply.results] == [(DEPLOYS, "hindsight")]
    with hindsight.frozen():
        assert vault.replay(reply.receipt).outcome == "exact"


@pytest.mark.parametrize(
    "question", ["who took the violin to Vienna?", "when are deploys frozen on Fridays?"]
)
def test_what_it_returns_regardless_changes_no_answer(vault, bank, deploys, question):
    returned = api_of(opened(vault)).recall(bank(vault), question, tags_readable_by(OWNER_CONTRACT), 60)
    assert any(fact.document_id != deploys for fact in returned.results)
    routed = vault.recall(question, effort="deep")
    alone = vault.recall(question, effort="deep", engines=["local"])
    assert report(routed).outcome == "answered"
    assert (routed.state, routed.results) == (alone.state, alone.results)
    assert (routed.state == "no_evidence") == ("violin" in question)


def test_tags_match_strictly_and_no_tags_match_nothing(vault, hindsight, bank, keep, deploys):
    guarded = keep(vault, "Deploys to the bank are frozen too.", sensitivity="high")
    vault.sync_hindsight()
    untagged = {"content": "Deploys are never frozen.", "document_id": "untagged"}
    hindsight.bank("POST", bank(vault), "/memories", json={"items": [untagged]})

    def found(contract):
        recalled = api_of(opened(vault)).recall(bank(vault), "deploys frozen", tags_readable_by(contract), 60)
        return {fact.document_id for fact in recalled.results} & {deploys, guarded, "untagged"}

    assert found(OWNER_CONTRACT) == {deploys, guarded}
    assert found(reading_up_to(Sensitivity.MEDIUM)) == {deploys}
    assert found(Contract()) == set()


def test_every_hit_is_checked_against_the_ledger(vault, keep, deploys):
    keep(vault, "Deploys are frozen in December.")
    vault.retract(deploys)
    reply = ask_it(vault, "when are deploys frozen?")
    assert (texts(reply), report(reply).proposed) == ([], 0)
    assert deploys not in reply.model_dump_json()


@pytest.mark.parametrize("question", ['"', "_", "deploys \0", "缓存 deploys " * 300])
def test_an_awkward_question_is_no_outage(vault, deploys, question):
    assert report(ask_it(vault, question)).outcome == "answered"


def test_a_missing_bank_is_no_outage(vault, keep):
    keep(vault, DEPLOYS)
    assert report(ask_it(vault, "deploys")).outcome == "answered"


def test_fast_never_waits_and_deep_waits_once(deploys, hindsight, open_vault, keep, monkeypatch):
    monkeypatch.setenv("MEMVAULT_HINDSIGHT__DEADLINE_SECONDS", "1")
    vault = open_vault()
    with hindsight.frozen():
        assert [each.engine for each in vault.recall("deploys").engines] == ["local"]
        assert report(vault.recall("deploys", engines=["local", "hindsight"])).outcome == "skipped"
        first, *later = (vault.recall("deploys", effort="deep") for _ in range(4))
        assert report(first).outcome in ("late", "failed")
        assert {report(each).outcome for each in later} == {"resting"}
        assert all(texts(each) == [DEPLOYS] for each in (first, *later))
        keep(vault, "A write does not wait either.")
    eventually(lambda: report(vault.recall("deploys", effort="deep")).outcome == "answered")
