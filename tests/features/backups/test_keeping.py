import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from memvault import Vault
from memvault.features.backups.contents import NEWEST_KEPT, survivors, worth_keeping
from memvault.features.backups.folder import BackupFiles
from memvault.features.backups.recovery_key import export_recovery_key
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened, tamper, texts


def test_restoring_the_oldest_backup_prunes_nothing(backup, folder, home, restore_into):
    with Vault() as vault:
        made = {backup, *(vault.create_backup(folder).id for _ in range(NEWEST_KEPT - 1))}
    restore_into(home, backup)
    assert made < set(BackupFiles(folder).ids())


@pytest.mark.parametrize("leap_days", [365, -365])
def test_backups_on_a_clock_that_leapt_crowd_out_no_others(leap_days):
    def made(time):
        return SimpleNamespace(id=str(time), created_at=time, damage=())

    now = datetime(2026, 12, 25, tzinfo=UTC)
    real = [made(now - timedelta(days=n)) for n in range(20)]
    leapt = [made(now + timedelta(days=leap_days + n)) for n in range(40)]
    assert worth_keeping(real) <= survivors([*real, *leapt], leapt[-1], worth_keeping)


@pytest.mark.parametrize("damaged", ["snapshot", "key"])
def test_the_folders_good_copy_stands_in_for_a_damaged_one(backup, folder, home, restore_into, damaged):
    if damaged == "snapshot":
        next(home.glob("vault/snapshots/*/*.original")).write_bytes(b"rot")
    else:
        tamper(home, "UPDATE keyring SET wrapped = zeroblob(60) WHERE subject LIKE 'snap%'")
    with Vault() as vault:
        vault.remember("Herons wade.")
        made = vault.create_backup(folder)
    assert "The vault is damaged" in made.notices[0]
    shutil.rmtree(home)
    restore_into(home, made.id)
    with Vault() as vault:
        assert (len(texts(vault.recall("otters badgers herons"))), vault.verify().ok) == (3, True)


def test_backups_of_a_damaged_entry_go_on_and_never_prune_its_last_good_copy(
    backup, folder, home, restore_into
):
    tamper(
        home,
        "UPDATE entries SET body = zeroblob(40) "
        "WHERE position = (SELECT min(position) FROM entries WHERE kind = 'memory')",
    )
    with Vault() as vault:
        vault.remember("Herons wade.")
        made = [vault.create_backup(folder) for _ in range(NEWEST_KEPT + 1)]
        listed = {each.id: each.problem for each in vault.list_backups(folder).backups}
    assert ("ledger entry" in made[-1].notices[0], made[-1].pruned) == (True, 1)
    assert (listed[backup], "damage" in listed[made[-1].id]) == (None, True)
    shutil.rmtree(home)
    assert "damaged" in restore_into(home, made[-1].id).notices[0]
    with Vault() as vault:
        assert texts(vault.recall("herons")) == ["Herons wade."]


def test_a_daily_backup_is_made_unasked_and_purges_reach_it(loaded_models, open_vault, clock, home):
    vault, daily = open_vault(), BackupFiles(home / "backups")
    note = vault.remember("Otters hold hands.").id
    clock.advance(hours=25)
    vault.recall("otters")
    assert daily.ids() == []
    for day in range(5):
        vault.remember(f"Crate {day} is full.")
        vault.run_jobs()
        assert len(daily.ids()) == min(day + 1, 3)
        clock.advance(hours=25)
    assert vault.forget(note, confirm=note).outstanding == ()
    assert b"otters" not in recoverable_text(opened(vault).store, home, daily.path)


def test_a_daily_backup_that_fails_is_a_warning_and_fails_nothing_else(
    loaded_models, open_vault, clock, home
):
    vault = open_vault()
    vault.remember("Otters hold hands.")
    (home / "backups").write_text("In the way.")
    clock.advance(hours=25)
    vault.remember("Herons wade.")
    assert "The daily backup failed" in vault.status().warnings[0]
    (home / "backups").unlink()
    clock.advance(hours=2)
    vault.run_jobs()
    assert vault.status().warnings == ()


def test_the_owner_is_reminded_until_there_is_a_backup_elsewhere_and_a_key(
    loaded_models, vault, folder, tmp_path
):
    assert vault.status().reminders == ()
    vault.remember("Otters hold hands.")
    assert len(vault.status().reminders) == 2
    assert vault.session_context("new", agent="codex", occasion="start").warnings == ()
    vault.create_backup(folder)
    assert ["recovery key" in each for each in vault.status().reminders] == [True]
    export_recovery_key(vault.settings, tmp_path / "recovery.key")
    assert vault.status().reminders == ()


def test_what_a_restore_left_behind_is_never_pruned(backup, folder, home, restore_into):
    with Vault(home) as vault:
        vault.remember("Herons wade.")
    safety = restore_into(home, backup).safety_backup
    with Vault(home) as vault:
        for number in range(12):
            vault.remember(f"Crate {number} is full.")
            vault.create_backup(folder)
    assert safety in BackupFiles(folder).ids()


def test_the_daily_backup_starts_anew_beside_a_damaged_folder(loaded_models, open_vault, clock, home):
    vault = open_vault()
    note = vault.remember("Otters hold hands.").id
    for day in range(2):
        clock.advance(hours=25)
        vault.remember(f"Crate {day} is full.")
        assert (vault.status().warnings, len(BackupFiles(home / "backups").ids())) == ((), 1)
        keys = (home / "backups/keyring").read_bytes()
        (home / "backups/keyring").write_bytes(keys[:-1] + bytes([keys[-1] ^ 1]))
    assert "replaced-backups" in str(vault.forget(note, confirm=note).outstanding)


def test_the_owners_own_files_in_a_backup_folder_stay(vault, tmp_path):
    folder = tmp_path / "drive"
    folder.mkdir()
    (folder / "thesis.draft").write_text("Chapter one.")
    vault.remember("The shed's key is blue.")
    vault.create_backup(folder)
    assert (folder / "thesis.draft").read_text() == "Chapter one."
