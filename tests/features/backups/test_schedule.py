import json
import shutil
import threading
from datetime import timedelta

import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.features.backups.contents import NEWEST_KEPT
from memvault.features.backups.folder import BackupFiles
from memvault.features.backups.schedule import BackupSchedule
from memvault.store import rows
from tests.support.servers import eventually, free_port, probe
from tests.support.vaults import opened


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backups"


@pytest.fixture
def vault(loaded_models, open_vault):
    vault = open_vault()
    vault.remember("The quokka sleeps.")
    return vault


@pytest.fixture
def schedule(vault, folder, clock):
    return BackupSchedule(vault.settings, folder, clock)


def test_it_backs_up_when_due_proves_weekly_and_prunes(schedule, vault, folder, clock):
    first = schedule.round()
    assert (first.proved, first.next_at) == (True, clock.now + timedelta(hours=6))
    clock.advance(hours=1)
    assert schedule.round().backup is None  # As after a restart.
    rounds = []
    for _ in range(NEWEST_KEPT + 1):
        clock.advance(hours=6)
        rounds.append(schedule.round())
    assert all(each.backup and not each.proved for each in rounds)
    assert sum(each.pruned for each in rounds) == 1  # Besides the newest, the first day's last stays.
    clock.advance(days=5)
    assert schedule.round().proved
    assert not opened(vault).home.proving.path.exists()
    assert [place.path for place in vault.backup_folders().places] == [str(folder)]


def test_a_backup_whose_checksums_hold_but_that_does_not_restore_is_reported(
    schedule, vault, clock, monkeypatch
):
    with monkeypatch.context() as faulty:
        faulty.setattr(rows, "STATE_TABLES", ("jobs", "usage"))  # The ledger's signed head is left out.
        assert schedule.round().failure
    assert "trial restore failed" in vault.status().warnings[0]
    assert not opened(vault).home.proving.path.exists()
    retry = schedule.round()
    assert (bool(retry.failure), retry.next_at) == (True, clock.now + timedelta(minutes=10))
    clock.advance(hours=6)
    assert (schedule.round().proved, vault.status().warnings) == (True, ())


def test_an_unmounted_drive_is_not_written_to_and_the_failure_shows(schedule, vault, folder, clock):
    schedule.round()
    away = folder.rename(folder.with_name("away"))
    clock.advance(hours=6)
    assert "Is its drive mounted" in schedule.round().failure
    assert (folder.exists(), "Is its drive mounted" in vault.status().warnings[0]) == (False, True)
    away.rename(folder)
    assert (schedule.round().failure, vault.status().warnings) == (None, ())


def test_a_folder_that_could_not_be_made_at_first_is_tried_again(schedule, vault, folder):
    folder.write_text("In the way.")
    assert (bool(schedule.round().failure), vault.backup_folders().places) == (True, ())
    folder.unlink()
    assert schedule.round().proved


def test_a_trial_that_would_fill_the_disk_is_not_made(vault, folder, clock, monkeypatch):
    monkeypatch.setenv("MEMVAULT_WARNINGS__FREE_MIB", str(2**40))
    outcome = BackupSchedule(load_settings(vault.settings.home), folder, clock).round()
    assert ("needs" in outcome.failure, len(BackupFiles(folder).ids())) == (True, 1)


def test_what_a_killed_trial_left_is_removed_by_a_purge(schedule, vault):
    schedule.round()
    home = opened(vault).home
    shutil.copytree(home.vault, home.proving.vault)
    memory = vault.recall("quokka").results[0].id
    assert vault.forget(memory, confirm=memory).outstanding == ()
    assert not home.proving.path.exists()


def test_the_service_waits_for_a_vault_logs_json_and_stops_cleanly(loaded_models, cli, home, folder):
    port, json_logs = free_port(), {"MEMVAULT_LOG_FORMAT": "json"}
    with cli.started("backup", "schedule", folder, "--port", str(port), env=json_logs) as service:
        eventually(lambda: probe(port, "/health"))
        assert (probe(port, "/ready").status_code, home.exists()) == (503, False)
        with Vault() as vault:
            vault.remember("The quokka sleeps.")
        eventually(lambda: 'memvault_backup_rounds_total{outcome="done"} 1' in probe(port, "/metrics").text)
        assert probe(port, "/ready").status_code == 200
        service.terminate()
        logged = [json.loads(line) for line in service.communicate()[1].splitlines()]
    assert service.returncode == 0
    assert [(line["level"], line["message"].split()[0]) for line in logged] == [
        ("info", "Made"),
        ("info", "The"),
    ]


def test_backups_and_proofs_go_on_when_the_clock_is_set_back(schedule, vault, folder, clock, monkeypatch):
    monkeypatch.setattr("memvault.features.backups.contents.NEWEST_KEPT", 1)
    stop, rounds, hours = threading.Event(), [], iter([-1, 1 / 6, -30 * 24])

    def wait(seconds):
        clock.advance(hours=step) if (step := next(hours, None)) else stop.set()

    monkeypatch.setattr(stop, "wait", wait)
    schedule.run(stop, lambda outcome: rounds.append((outcome, BackupFiles(folder).ids())))
    assert [(each.proved, each.backup in kept) for each, kept in rounds] == [(True, True)] * 3
