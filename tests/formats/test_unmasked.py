"""Secrets that format 1 stored in the clear are masked wherever they could be seen."""

import subprocess
from datetime import date
from pathlib import Path

import pytest

from memvault import Vault, check_proof
from memvault.domain.kinds import CARRIED
from memvault.domain.source import Source
from memvault.errors import Forbidden
from tests.formats.making_unmasked import NOTES
from tests.support.folders import every_byte_under
from tests.support.vaults import ledger_length, opened, texts

QUESTIONS = (
    *("how does the shop deploy?", "kiosk bot", "spare bot", "bakery portal 85", "cluster admin"),
    *("how is the till's account made?", "how do we call the till API?"),
)


@pytest.fixture
def old(tmp_path, loaded_models):
    subprocess.run(["tar", "-xpf", Path(__file__).parent / "1/unmasked.tar.gz", "-C", tmp_path], check=True)
    return tmp_path / "unmasked"


def everything_shown(vault):
    (session,) = vault.list_sessions().sessions
    working_set, ledger = session.working_set_id, opened(vault).ledger
    events = [entry.subject for entry in ledger.everywhere(CARRIED["event"])]
    return [
        *(entry.record for kind in CARRIED.values() for entry in ledger.everywhere(kind)),
        *(vault.recall(question) for question in QUESTIONS),
        *(vault.read_source(entry.subject) for entry in ledger.everywhere(Source)),
        *(vault.working_open(working_set, event) for event in events),
        vault.working_search(working_set),
        vault.working_map(working_set),
        vault.session_context("next", agent="codex", occasion="start"),
        vault.session_context("next", agent="codex", occasion="prompt", prompt="Call the till API."),
        vault.journal(date=date(2025, 6, 2), zone="UTC"),
    ]


def assert_masked(vault, deploy=NOTES["deploy.md"]):
    assert [shown for each in everything_shown(vault) if "canary" in (shown := each.model_dump_json())] == []
    assert "The kiosk bot signs in as [secret] each night." in texts(vault.recall("kiosk bot"))
    assert "Tokens expire after two hours." in texts(vault.recall("when do tokens expire?"))
    assert all(result.citations for each in QUESTIONS for result in vault.recall(each).results)
    assert vault.original("notes/deploy.md").decode() == deploy
    assert vault.verify().damage == ()


def test_an_upgraded_vault_keeps_them_in_its_sealed_snapshots_alone(old, tmp_path):
    assert b"canary" in every_byte_under(old / "home/pages")
    with Vault(old / "home") as vault:
        assert_masked(vault)
        vault.export(tmp_path / "export")
        length = ledger_length(vault)
    assert b"canary" not in every_byte_under(old / "home")
    assert b"canary" not in every_byte_under(tmp_path / "export")
    with Vault(old / "home") as vault:
        assert ledger_length(vault) == length
    with Vault(tmp_path / "loaded") as vault:
        vault.load_export(tmp_path / "export")
        assert_masked(vault, NOTES["deploy.md"].replace("canary-41", "[secret]"))


def test_an_old_export_is_masked_as_it_loads(old):
    with Vault() as vault:
        vault.load_export(old / "export")
        assert_masked(vault)


def test_a_proof_discloses_no_entry_that_holds_one(old):
    question = "how is the till's account made?"
    with Vault(old / "home") as vault:
        proof = vault.prove(question)
        check_proof(proof.model_dump_json().encode(), proof.checkpoint.public_key)
        assert "canary" not in proof.model_dump_json()
        before = max(entry.recorded_at for entry in opened(vault).ledger.everywhere(CARRIED["event"]))
        with pytest.raises(Forbidden, match="holds a secret"):
            vault.prove(question, known_at=before)
