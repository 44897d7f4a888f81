import os
import shutil
import threading
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.errors import InvalidInput, MemvaultError, Unavailable, WrongKey
from memvault.features.backups.contents import worth_keeping
from memvault.features.backups.recovery_key import export_recovery_key, rotate_master_key
from memvault.features.backups.restore import restore
from memvault.store.rows import STATE_TABLES
from tests.support.folders import EXAMPLES, every_byte_under
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened, tamper, texts

OTTERS, BADGERS = "Otters hold hands.", "Badgers dig setts."


@pytest.fixture
def backup_id(vault, folder):
    """A backup that holds the otters, of a closed vault that has since gained the badgers."""
    vault.remember(OTTERS)
    made = vault.create_backup(folder).id
    vault.remember(BADGERS)
    vault.close()
    return made


def restored(folder, backup_id, home=None, key_file=None):
    return restore(load_settings(home), folder, backup_id, backup_id, key_file)


def held(home=None):
    with Vault(home) as vault:
        assert vault.verify().ok
        return set(texts(vault.recall("otters badgers")))


def test_a_backup_and_the_recovery_key_are_enough_on_an_empty_machine(cli, folder, tmp_path, home):
    cli("import", EXAMPLES, "--yes")
    made = cli("backup", "create", folder)
    backup_id = made.stdout.strip()
    assert "key export" in made.stderr
    cli("key", "export", "recovery.key")
    assert bytes.fromhex((tmp_path / "recovery.key").read_text()) not in every_byte_under(folder)
    assert b"frozen" not in every_byte_under(folder)
    expected = cli.json("recall", "when are deploys frozen?")["results"]
    shutil.rmtree(home)
    arguments = ("backup", "restore", folder, backup_id, "--confirm", backup_id)
    assert "--key-file" in cli(*arguments, expect=1).stderr
    for with_a_new_homes_key in (("backup", "list", folder), arguments):
        assert "--key-file" in cli(*with_a_new_homes_key, expect=1).stderr
    cli(*arguments, "--key-file", "recovery.key")
    assert cli.json("recall", "when are deploys frozen?")["results"] == expected
    assert cli.json("import", EXAMPLES, "--yes")["counts"] == {"unchanged": 8}
    assert "Purged" in cli("forget", "notes/ops/deploy.md", "--confirm", "notes/ops/deploy.md").stdout


def test_a_restore_takes_a_safety_backup_that_undoes_it(folder, backup_id):
    safety = restored(folder, backup_id).safety_backup
    assert held() == {OTTERS}
    restored(folder, safety)
    assert held() == {OTTERS, BADGERS}


def test_a_restore_needs_its_id_twice_and_the_vault_to_itself(folder, backup_id):
    with pytest.raises(InvalidInput, match="confirm"):
        restore(load_settings(), folder, backup_id, "yes", None)
    with Vault(), pytest.raises(Unavailable, match="open elsewhere"):
        restored(folder, backup_id)


@pytest.mark.parametrize("folder_was_reached", [True, False])
def test_a_restore_applies_later_purges_again(vault, folder, notes, tmp_path, folder_was_reached):
    vault.import_paths(notes.write("otters.md", OTTERS), notes.write("badgers.md", BADGERS))
    backup_id = vault.create_backup(folder).id
    if not folder_was_reached:
        folder = folder.rename(tmp_path / "moved")
    vault.forget("otters.md", confirm="otters.md")
    vault.close()
    assert restored(folder, backup_id).purges_reapplied == 1
    with Vault() as again:
        assert again.import_paths(notes / "otters.md").counts == {"skipped": 1}
    assert held() == {BADGERS}


@pytest.mark.parametrize("harm", ["flipped", "truncated", "removed"])
def test_any_damaged_file_of_a_backup_is_refused_with_the_vault_untouched(folder, backup_id, home, harm):
    before = every_byte_under(home / "vault")
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name not in ("lock", "identity")]
    assert len(paths) == 7
    for path in paths:
        content = path.read_bytes()
        middle = len(content) // 2
        path.write_bytes(
            content[:-1]
            if harm == "truncated"
            else content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
        )
        if harm == "removed":
            path.unlink()
        with pytest.raises(MemvaultError):
            restored(folder, backup_id)
        path.write_bytes(content)
    assert every_byte_under(home / "vault") == before


def test_a_restore_sets_a_damaged_vault_aside(folder, backup_id, home):
    tamper(home, "UPDATE entries SET body = zeroblob(40) WHERE kind = 'memory'")
    outcome = restored(folder, backup_id)
    assert (outcome.safety_backup, "replaced-" in outcome.notices[0], held()) == (None, True, {OTTERS})


def test_the_master_key_alone_restores_a_vault_whose_database_is_gone(folder, backup_id, home):
    (home / "vault" / "ledger.db").unlink()
    restored(folder, backup_id)
    assert held() == {OTTERS}


def test_another_vaults_folder_is_refused(folder, backup_id, tmp_path):
    with Vault(tmp_path / "other") as other, pytest.raises(InvalidInput, match="another vault"):
        other.create_backup(folder)
    with pytest.raises(WrongKey):
        restored(folder, backup_id, tmp_path / "other")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("operation", ["restore", "rotate"])
def test_being_cut_short_at_any_rename_leaves_the_old_state_or_the_new(
    folder, backup_id, home, tmp_path, operation
):
    outcomes = set()
    for fatal in count():
        copy, steps = shutil.copytree(home, tmp_path / f"copy-{fatal}"), count()

        def dying(move, fatal=fatal, steps=steps):
            def step(source, target):
                if next(steps) == fatal:
                    raise Killed
                return move(source, target)

            return step

        with pytest.MonkeyPatch.context() as patch:
            for name in ("rename", "replace"):
                patch.setattr(os, name, dying(getattr(os, name)))
            try:
                restored(folder, backup_id, copy) if operation == "restore" else rotate_master_key(
                    load_settings(copy), None
                )
            except Killed:
                pass
            else:
                break
        outcomes.add(frozenset(held(copy)))
    old, new = frozenset({OTTERS, BADGERS}), frozenset({OTTERS})
    assert outcomes == ({old, new} if operation == "restore" else {old})


def test_an_unchanged_vault_copies_no_snapshot_again_and_writes_can_go_on_meanwhile(vault, folder):
    vault.import_paths(EXAMPLES)
    assert [vault.create_backup(folder).files_copied for _ in range(2)] == [16, 0]
    writer = threading.Thread(target=lambda: [vault.remember(f"Crate {n} is full.") for n in range(20)])
    writer.start()
    made = [vault.create_backup(folder).id for _ in range(3)]
    writer.join()
    vault.close()
    restored(folder, made[1])
    assert held() == set()


def test_the_recovery_key_outlives_a_new_master_key_under_a_passphrase(
    folder, backup_id, home, tmp_path, monkeypatch
):
    export_recovery_key(load_settings(), tmp_path / "recovery.key")
    old_master = (home / "master.key").read_bytes()
    rotate_master_key(load_settings(), "correct horse")
    with pytest.raises(WrongKey, match="MEMVAULT_PASSPHRASE"):
        Vault()
    monkeypatch.setenv("MEMVAULT_PASSPHRASE", "correct horse")
    with Vault() as vault:
        newer = vault.create_backup(folder).id
    monkeypatch.delenv("MEMVAULT_PASSPHRASE")
    for name, expected in ((backup_id, {OTTERS}), (newer, {OTTERS, BADGERS})):
        restored(folder, name, tmp_path / name, tmp_path / "recovery.key")
        assert held(tmp_path / name) == expected
    (home / "master.key").write_bytes(old_master)
    with pytest.raises(WrongKey):
        Vault()


def test_a_backup_covers_every_table(vault):
    names = opened(vault).store.database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
    assert {name for (name,) in names} - {"sqlite_sequence"} == {
        "entries",
        "keyring",
        "last_versions",
        *STATE_TABLES,
    }


def test_pruning_keeps_the_newest_and_the_last_of_each_day_week_and_month():
    times = [datetime(2026, 12, 25, 23, tzinfo=UTC) - timedelta(hours=6 * n) for n in range(4 * 500)]
    kept = worth_keeping([SimpleNamespace(id=f"{time:%y-%m-%d %H}", created_at=time) for time in times])
    assert {"26-12-23 17", "26-12-19 23", "26-12-06 23", "26-01-31 23"} <= kept
    assert ({"26-12-23 11", "26-12-18 23", "25-12-31 23"} & kept, len(kept)) == (set(), 27)


@pytest.mark.parametrize("scratch", ["restoring", "proving"])
def test_a_purge_reaches_the_vault_of_a_restore_that_was_cut_short(vault, home, scratch):
    otters = vault.remember(OTTERS).id
    shutil.copytree(home / "vault", home / scratch / "vault")
    assert vault.forget(otters, confirm=otters).outstanding == ()
    assert b"otters" not in recoverable_text(opened(vault).store, home)
