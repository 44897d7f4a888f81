import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault.errors import Unavailable
from memvault.features.hindsight import sending, syncing
from memvault.features.hindsight.connection import api_of
from memvault.features.hindsight.syncing import DOCUMENTS, REMAINS, HindsightChore
from tests.support.servers import PATIENCE_SECONDS, eventually
from tests.support.vaults import opened

pytestmark = pytest.mark.xdist_group("hindsight")


@pytest.fixture
def canary():
    return f"canary{secrets.token_hex(6)}"


@pytest.fixture
def vault(hindsight, model, open_vault, script, canary, monkeypatch):
    """With a provider, Hindsight has the most places to keep a text in."""
    script.facts = {canary: f"The word is {canary}."}
    script.observations = {canary: f"It is known that the word is {canary}."}
    monkeypatch.setenv("MEMVAULT_PROVIDER__TIMEOUT_SECONDS", "1")
    return open_vault()


@pytest.fixture
def slow_model(its_model, script):
    """It answers once the event is set."""
    released = threading.Event()
    its_model.reply = lambda request: released.wait(PATIENCE_SECONDS) and script(request)
    yield released
    released.set()


def forget(vault, memory):
    return vault.forget(memory, confirm=memory)


def test_a_purge_clears_every_row_and_names_the_files_until_a_wipe(vault, hindsight, bank, keep, canary):
    doomed = keep(vault, f"The word is {canary}.")
    vault.sync_hindsight()
    vault.recall(f"is the word {canary}?", effort="deep")
    assert f"It is known that the word is {canary}" in hindsight.rows()

    certificate = forget(vault, doomed)
    assert certificate.outstanding == (REMAINS.name,)
    assert canary not in hindsight.rows()
    assert {path.split("/")[1] for path in hindsight.files_holding(canary)} == {"base", "pg_wal"}
    vault.sync_hindsight(rebuild=True)
    assert vault.certificate(certificate.purge).outstanding == (REMAINS.name,)

    hindsight.lose_every_bank()
    later = keep(vault, f"The word is not {canary}.")
    vault.sync_hindsight()
    assert vault.certificate(certificate.purge).outstanding == ()
    assert list(hindsight.documents(bank(vault))) == [later]
    assert forget(vault, later).outstanding == (REMAINS.name,)


def test_a_purge_while_it_is_out_of_reach_is_tried_again(vault, hindsight, bank, keep, canary, tmp_path):
    doomed, key = keep(vault, f"The word is {canary}."), tmp_path / "key"
    vault.sync_hindsight()
    key.rename(tmp_path / "elsewhere")
    certificate = forget(vault, doomed)
    assert certificate.outstanding == (DOCUMENTS.name, REMAINS.name)
    (tmp_path / "elsewhere").rename(key)
    vault.run_jobs()
    assert hindsight.documents(bank(vault)) == {}
    assert vault.certificate(certificate.purge).outstanding == (REMAINS.name,)


def test_a_postponed_purge_goes_on_as_soon_as_it_is_back(vault, hindsight, keep, canary, tmp_path):
    doomed, key = keep(vault, f"The word is {canary}."), tmp_path / "key"
    vault.sync_hindsight()
    key.rename(tmp_path / "elsewhere")
    forget(vault, doomed)
    vault.run_jobs()
    assert [(job.kind, job.state) for job in vault.status().jobs] == [("clean_up", "postponed")]
    (tmp_path / "elsewhere").rename(key)
    HindsightChore(opened(vault))()
    vault.run_jobs()
    assert vault.status().jobs == ()


def test_a_document_that_is_gone_already_is_no_failure(vault, hindsight, bank):
    hindsight.bank("PUT", bank(vault), json={})
    assert hindsight.bank("DELETE", bank(vault), "/documents/absent").status_code == 404
    api_of(opened(vault)).delete_document(bank(vault), "absent")


def test_a_purge_does_not_overtake_a_retain(
    vault, hindsight, its_model, slow_model, keep, canary, monkeypatch
):
    monkeypatch.setattr(syncing, "LOCK_SECONDS_MAX", 0.1)
    doomed = keep(vault, f"The word is {canary}.")
    with ThreadPoolExecutor() as pool:
        synced = pool.submit(vault.sync_hindsight)
        eventually(lambda: its_model.requests)
        certificate = forget(vault, doomed)
        slow_model.set()
        assert DOCUMENTS.name in certificate.outstanding
        assert synced.result().held == 0
    assert vault.certificate(certificate.purge).outstanding == (REMAINS.name,)
    assert canary not in hindsight.rows()


def test_a_retain_that_was_never_answered_is_waited_out(
    vault, hindsight, bank, slow_model, keep, canary, clock, monkeypatch
):
    monkeypatch.setattr(sending, "RETAIN_SECONDS_MAX", 0)
    doomed = keep(vault, f"The word is {canary}.")
    with pytest.raises(Unavailable, match="did not answer"):
        vault.sync_hindsight()
    certificate = forget(vault, doomed)
    assert DOCUMENTS.name in certificate.outstanding
    slow_model.set()
    late = {"content": f"The word is {canary}.", "document_id": doomed}
    hindsight.bank("POST", bank(vault), "/memories", json={"items": [late]}).raise_for_status()
    clock.advance(minutes=1)
    assert vault.certificate(certificate.purge).outstanding == (REMAINS.name,)
    assert hindsight.documents(bank(vault)) == {}


def test_a_hindsight_that_is_no_longer_set_is_named(vault, keep, canary, open_vault, monkeypatch):
    doomed = keep(vault, f"The word is {canary}.")
    vault.sync_hindsight()
    monkeypatch.delenv("MEMVAULT_HINDSIGHT__URL")
    (named,) = forget(open_vault(), doomed).outstanding
    assert "`hindsight.url` once named" in named
