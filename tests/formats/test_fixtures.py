"""What each format wrote still opens, whole. The values expected here hold for every later version."""

import json
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memvault import Vault, check_proof
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.domain.clock import from_micros
from memvault.domain.kinds import CARRIED, LEFT_OUT
from memvault.errors import WrongKey
from memvault.features.access.tokens import authenticate
from memvault.features.export.api import ContentRequest
from memvault.features.export.pseudonyms import Pseudonyms
from memvault.features.proofs.api import Checkpoint
from memvault.store.chain import Header
from memvault.store.migrations import FORMAT_VERSION
from tests.support.folders import Folder, every_byte_under
from tests.support.vaults import SetClock, opened, texts, values

FIXTURES = Path(__file__).parent
FORMATS = sorted(path.name for path in FIXTURES.iterdir() if path.name.isdigit())
KINDS = CARRIED | LEFT_OUT
KINDS_LACKING = set()
"""Those that the newest vault has no entry of."""
NEVER_EXPIRING = "[retention]\nsession_days = inf\nrestricted_days = inf\nrejected_days = inf\n"
CITED = {
    "when are deploys frozen?": (
        "Deploys are frozen on Fridays.",
        "notes/deploy.md",
        {"lines": (5, 5), "section": "Release"},
    ),
    "retours acceptés": (
        "Les retours sont acceptés pendant trente jours.",
        "notes/retours.txt",
        {"lines": (1, 1)},
    ),
    "when is flour delivered?": ("Flour is delivered before noon.", "notes/agreement.pdf", {"page": 2}),
    "days of holiday": (
        "Everyone has twenty-five days of holiday.",
        "notes/handbook.docx",
        {"section": "Leave"},
    ),
    "what colour is the van?": ("The van was repainted green.", "notes/chat.jsonl", {"message": "m1"}),
    "descaling the oven": ("The oven is descaled every spring.", "kept/oven.md", {"lines": (1, 1)}),
}


@pytest.fixture(params=FORMATS)
def unpack(request, tmp_path, loaded_models):
    def unpack(name):
        subprocess.run(
            ["tar", "-xpf", FIXTURES / request.param / f"{name}.tar.gz", "-C", tmp_path], check=True
        )
        return tmp_path / name

    return unpack


def entries_in(export):
    files = sorted(export.glob("ledger/*"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def holds(now, then):
    """A later version may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def wordings(entry, pseudonyms):
    """As it is, and with the pseudonyms that exports have had for purged things since format 2."""
    yield {"subject": entry.subject, "record": entry.record.model_dump(mode="json")}
    header = Header(entry.position, 0, entry.record.entry_kind, entry.subject, None, entry.parent, None, None)
    subject = pseudonyms.header(header, is_absent=False).subject
    yield {"subject": subject, "record": pseudonyms.body(header, entry.record.model_dump_json())}


def assert_whole(vault, export, bound_anew=False):
    """Each record reads as the fixture's own version exported it, and each answer is as it was."""
    assert vault.verify().damage == ()
    pseudonyms = Pseudonyms(opened(vault), ContentRequest(entries=opened(vault).ledger.head().position))
    for then in (entry for entry in entries_in(export) if "record" in entry):
        now = opened(vault).ledger.at(KINDS[then["kind"]], then["position"])
        stamp = from_micros(opened(vault).ledger.head(now.position).recorded_at)
        assert stamp == datetime.fromisoformat(then["recorded_at"])
        if bound_anew:  # A load signs with its own key, and pins receipts to its own chain.
            then["record"].get("derivation", {}).get("receipt", {}).pop("chain_hash", None)
        is_signed_anew = bound_anew and then["kind"] == "attestation"
        wanted = {"subject": then["subject"], "record": {} if is_signed_anew else then["record"]}
        assert any(holds(each, wanted) for each in wordings(now, pseudonyms)), then
    for question, (quote, source, locator) in CITED.items():
        citations = [each for result in vault.recall(question).results for each in result.citations]
        found = [
            each.locator.model_dump() for each in citations if (each.quote, each.source) == (quote, source)
        ]
        assert any(holds(each, locator) for each in found), (question, citations)
    assert vault.original("notes/retours.txt") == b"Les retours sont accept\xe9s pendant trente jours.\r\n"
    for question, when, value, other in (
        ("what does the shop use?", {}, "pnpm", "npm"),
        ("what does the shop use?", {"as_of": "2024-06-01"}, "npm", "pnpm"),
        ("where does Ana live?", {}, "Lyon", "Lille"),
        ("where is the warehouse?", {}, "Nantes", None),
    ):
        assert set(values(vault.recall(question, **when))) & {value, other} == {value}
    for gone in (
        "The salary canary is 7731.",
        "Jam costs four euros.",
        "The cellar is haunted.",
        "Deploys are frozen on Mondays.",
    ):
        assert gone not in texts(vault.recall(gone))
    vault.run_jobs()  # One was waiting.
    assert "We decided to open the bakery at seven." in texts(vault.recall("when does the bakery open?"))


@pytest.mark.parametrize("year", [2020, 2080])
def test_the_vault_opens_whatever_the_date(unpack, year):
    folder, clock = unpack("vault"), SetClock(datetime(year, 1, 1, tzinfo=UTC))
    with Vault(backend=LocalBackend(open_vault(load_settings(folder / "home"), clock))) as vault:
        assert_whole(vault, unpack("export"))
        assert authenticate(opened(vault), (folder / "token").read_text()).name == "reader"
        earlier = Checkpoint.model_validate_json((folder / "checkpoint.json").read_bytes())
        assert vault.checkpoint(since=earlier).public_key == earlier.public_key
        check_proof((folder / "proof.json").read_bytes(), earlier.public_key)


def test_the_vault_can_be_rebuilt_written_and_purged_and_still_bars_what_it_forgot(unpack, notes):
    with Vault(unpack("vault") / "home") as vault:
        vault.rebuild()
        assert_whole(vault, unpack("export"))
        vault.import_paths(notes.write("pay.md", "The salary canary is 7731.\n"))
        vault.remember("The shop uses bun.", subject="shop", key="manager", value="bun")
        vault.forget("notes/handbook.docx", confirm="notes/handbook.docx")
        assert {"bun", "pnpm"} & set(values(vault.recall("what does the shop use?"))) == {"bun"}
        assert not re.search(
            "7731|holiday", str([texts(vault.recall(each)) for each in ("salary canary", "days of holiday")])
        )
        assert vault.verify().ok


def test_the_locked_vault_opens_with_its_passphrase_alone(unpack, monkeypatch):
    home = unpack("locked") / "home"
    with pytest.raises(WrongKey), Vault(home) as vault:
        vault.status()
    monkeypatch.setenv("MEMVAULT_PASSPHRASE", "canary passphrase")
    with Vault(home) as vault:
        assert texts(vault.recall("spare key")) == ["The spare key hangs behind the oven."]


def test_the_backup_restores_with_its_recovery_key(unpack, cli, home):
    backup = unpack("backup")
    Folder(home).write("config.toml", NEVER_EXPIRING)
    last = (backup / "id").read_text()
    cli(
        "backup", "restore", backup / "folder", last, "--confirm", last, "--key-file", backup / "recovery.key"
    )
    with Vault() as vault:
        assert_whole(vault, unpack("export"))


def test_the_export_loads(unpack, home):
    Folder(home).write("config.toml", NEVER_EXPIRING)
    with Vault() as vault:
        vault.load_export(export := unpack("export"))
        assert_whole(vault, export, bound_anew=True)


def test_the_spool_drains(unpack, cli):
    home = unpack("spool") / "home"
    drained = cli.json("spool", "drain", env={"MEMVAULT_HOME": str(home)})
    assert (drained["delivered"], drained["events"], drained["set_aside"]) == (5, 0, 0)
    with Vault(home, workspace="sessions") as vault:
        vault.run_jobs()
        assert "We decided to round prices to five cents." in texts(vault.recall("how are prices rounded?"))
        (session,) = vault.list_sessions().sessions
        assert "17 passed" in vault.working_search(session.working_set_id, "pytest").model_dump_json()


def every_entry(home):
    with Vault(home) as vault:
        return [entry for kind in KINDS.values() for entry in opened(vault).ledger.everywhere(kind)]


@pytest.mark.parametrize("unpack", [str(FORMAT_VERSION)], indirect=True)
def test_the_current_format_has_fixtures_with_every_kind_of_entry(unpack):
    held = {entry.record.entry_kind for entry in every_entry(unpack("vault") / "home")}
    assert set(KINDS) - held == KINDS_LACKING


def test_no_fixture_names_a_folder_of_the_machine_that_made_it(unpack, tmp_path):
    for name in ("vault", "locked", "backup", "spool", "export"):
        unpack(name)
    stored = every_byte_under(tmp_path)
    entries = every_entry(tmp_path / "vault" / "home")
    stored += b"".join(entry.record.model_dump_json().encode() for entry in entries)
    stored = stored.replace(bytes(tmp_path), b"")  # The backup before a migration names it.
    assert set(re.findall(rb"(?<![\w-])/(?:tmp|home|root|Users|work|opt|var)/[\w.-]+", stored)) == {
        b"/tmp/memvault-fixture"
    }
