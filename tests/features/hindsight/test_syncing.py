import pytest

from memvault import Vault
from memvault.errors import Unavailable
from memvault.features.hindsight import syncing
from memvault.features.hindsight.connection import HindsightApi
from tests.support.servers import eventually, running_server
from tests.support.vaults import ledger_length

pytestmark = pytest.mark.xdist_group("hindsight")


def test_it_gets_only_what_may_be_recalled_and_is_not_restricted(
    vault, hindsight, its_model, bank, keep, notes
):
    deploys = keep(vault, "Deploys are frozen on Fridays.")
    doctor = keep(vault, "The dentist is on Monday.", sensitivity="high", domain="personal")
    keep(vault, "The safe is behind the painting.", sensitivity="restricted")
    vault.retract(keep(vault, "The moon is cheese."))
    assert (
        vault.remember("The cat owns billing.", subject="cat", key="owns", value="x", as_agent=True).outcome
        != "admitted"
    )
    vault.workspace = "other"
    boat = keep(vault, "The boat is in Bergen.")
    entries = ledger_length(vault)

    status = vault.sync_hindsight()
    held = hindsight.documents(bank(vault))
    assert {memory: each["tags"] for memory, each in held.items()} == {
        deploys: ["scope:professional:medium"],
        doctor: ["scope:personal:high"],
    }
    assert list(hindsight.documents(bank(vault, "other"))) == [boat]
    vault.workspace = "default"
    citation, provenance = vault.inspect(deploys).memory.citations[0], held[deploys]["document_metadata"]
    assert (provenance["source"], provenance["snapshot"]) == (citation.source_id, citation.snapshot)
    assert (status.state, status.held) == ("current", 3)
    assert ledger_length(vault) == entries
    assert not its_model.requests


def test_change_revocation_and_reclassification_propagate(vault, hindsight, bank, keep, notes, clock):
    def held():
        vault.sync_hindsight()
        ids = hindsight.documents(bank(vault))
        documents = (hindsight.bank("GET", bank(vault), f"/documents/{each}").json() for each in ids)
        return {each["original_text"].splitlines()[-1]: each["tags"][0].split(":")[2] for each in documents}

    notes.write("a.md", "We use npm.")
    notes.write("b.md", "The van is in Oslo.")
    vault.import_paths(notes)
    assert held() == {"We use npm.": "medium", "The van is in Oslo.": "medium"}
    notes.write("a.md", "We use pnpm.")
    vault.import_paths(notes)
    vault.classify("notes/b.md", sensitivity="high")
    assert vault.hindsight_status().state == "behind"
    assert held() == {"We use pnpm.": "medium", "The van is in Oslo.": "high"}
    vault.classify("notes/b.md", sensitivity="restricted")
    vault.revoke("notes/a.md")
    assert held() == {}
    vault.revoke("notes/a.md", revoked=False)
    assert held() == {"We use pnpm.": "medium"}


def test_a_second_sync_sends_nothing_and_a_rebuild_gives_the_same(
    vault, hindsight, bank, keep, open_vault, monkeypatch
):
    monkeypatch.setattr("memvault.features.hindsight.connection.PAGE_ITEMS", 2)
    for number in range(5):
        keep(vault, f"Locker {number} is empty.")
    vault.sync_hindsight()
    first = hindsight.documents(bank(vault))
    hindsight.bank(
        "POST", bank(vault), "/memories", json={"items": [{"content": "Stray.", "document_id": "a/b c"}]}
    )
    open_vault().sync_hindsight()
    assert hindsight.documents(bank(vault)) == first
    for _ in range(2):
        assert vault.sync_hindsight(rebuild=True).held == 5
        again = hindsight.documents(bank(vault))
        assert {k: v["content_hash"] for k, v in again.items()} == {
            k: v["content_hash"] for k, v in first.items()
        }
        assert all(again[memory]["created_at"] > first[memory]["created_at"] for memory in first)


def test_a_dry_run_shows_what_would_be_sent_and_sends_nothing(vault, hindsight, keep, cli):
    deploys, banks = (
        keep(vault, "Deploys are [b]frozen[/b] on Fridays."),
        hindsight.sql("SELECT count(*) FROM banks"),
    )
    (plan,) = vault.plan_hindsight().banks
    assert [(each.document_id, each.content) for each in plan.documents] == [
        (deploys, "Deploys are [b]frozen[/b] on Fridays.")
    ]
    unset = {"MEMVAULT_HINDSIGHT__URL": ""}
    assert "[b]frozen[/b]" in cli("hindsight", "sync", "--dry-run", env=unset).stdout
    assert hindsight.sql("SELECT count(*) FROM banks") == banks
    assert cli("hindsight", "sync").stdout == "Hindsight is current. It holds 1.\n"
    assert vault.plan_hindsight().banks[0].to_send == 0


def test_awkward_texts_and_dates_are_taken(vault, keep):
    for text in ("nul \0 byte", "<|endoftext|> 🙂", "明天迁移redis缓存到东京机房", '{"a": [1]}'):
        keep(vault, text)
    keep(vault, "Rome was founded.", valid_from="0001-03-04")
    status = vault.sync_hindsight()
    assert (status.state, status.held, status.pending) == ("current", 5, 0)


def test_a_text_of_which_it_keeps_nothing_is_pending(vault, keep):
    keep(vault, "...")
    status = vault.sync_hindsight()
    assert (status.held, status.pending) == (0, 1)


def test_a_text_that_it_refuses_holds_up_no_other(vault, keep, monkeypatch):
    monkeypatch.setattr("memvault.features.hindsight.documents.YEARS_TAKEN", range(10_000))
    keep(vault, "Deploys are frozen on Fridays.")
    keep(vault, "Rome was founded.", valid_from="0001-03-04")
    keep(vault, "The boat is in Bergen.")
    status = vault.sync_hindsight()
    assert (status.held, status.pending) == (2, 1)


def test_a_server_fills_a_wiped_hindsight_by_itself(hindsight, home, keep, monkeypatch):
    monkeypatch.setattr(syncing, "AUDIT_EVERY_SECONDS", 0)
    with running_server(home) as server, Vault(url=server.url, token=server.token) as remote:
        memory = keep(remote, "Deploys are frozen on Fridays.")
        for _ in range(2):
            eventually(lambda: hindsight.sql(f"SELECT 1 FROM memory_units WHERE document_id = '{memory}'"))
            eventually(lambda: remote.hindsight_status().state == "current")
            hindsight.lose_every_bank()


def test_a_wrong_key_is_named_and_shown_as_down(vault, keep, tmp_path):
    keep(vault, "Deploys are frozen on Fridays.")
    (tmp_path / "key").write_text("wrong")
    with pytest.raises(Unavailable, match=r"hindsight\.api_key_file"):
        vault.sync_hindsight()
    assert vault.hindsight_status().state == "down"


def test_it_knows_every_field_that_we_send(vault, hindsight, keep, monkeypatch):
    """It ignores a misspelt one, and answers without the filter."""
    sent, call = {}, HindsightApi._call

    def noting(api, shape, method, path, *seconds, **content):
        sent[path.rpartition("/")[2]] = content.get("json")
        return call(api, shape, method, path, *seconds, **content)

    monkeypatch.setattr(HindsightApi, "_call", noting)
    keep(vault, "Deploys are frozen on Fridays.")
    vault.sync_hindsight()
    vault.recall("deploys", effort="deep")
    schemas = hindsight.http.get("/openapi.json").json()["components"]["schemas"]
    assert sent["recall"].keys() <= schemas["RecallRequest"]["properties"].keys()
    assert sent["recall"]["include"].keys() <= schemas["IncludeOptions"]["properties"].keys()
    assert sent["memories"].keys() <= schemas["RetainRequest"]["properties"].keys()
    assert sent["memories"]["items"][0].keys() <= schemas["MemoryItem"]["properties"].keys()
