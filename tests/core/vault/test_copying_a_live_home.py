"""Backup programs and sync tools leave out SQLite's `-wal`, or copy the files at different times."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from memvault import Vault
from tests.support.vaults import texts

OTTERS, BADGERS = "Otters hold hands.", "Badgers dig setts."
LOST = "The ledger has lost its last entries"


def copy_without_the_log(home, copy):
    """In another process, since closing the database's file here would drop SQLite's locks."""
    subprocess.run(["cp", "-R", home, copy], check=True)
    for kind in ("wal", "shm"):
        (copy / f"vault/ledger.db-{kind}").unlink()
    return copy


def losses(vault):
    found = [*vault.status().warnings, *(each.problem for each in vault.verify().damage)]
    return [each for each in found if LOST in each]


def test_a_copy_without_the_log_holds_all_that_was_acknowledged(tmp_path):
    (tmp_path / "badgers.md").write_text(BADGERS)
    with Vault(tmp_path / "live") as live:
        live.remember(OTTERS)
        live.import_paths(tmp_path / "badgers.md")
        copy = copy_without_the_log(tmp_path / "live", tmp_path / "copy")
    with Vault(copy) as vault:
        assert (texts(vault.recall("otters"))[0], texts(vault.recall("badgers"))[0]) == (OTTERS, BADGERS)
        assert (vault.verify().damage, losses(vault)) == ((), [])


def test_what_a_reader_kept_in_the_log_is_missed_until_the_owner_accepts_it(tmp_path):
    with Vault(tmp_path / "live") as live:
        live.remember(OTTERS)
        with closing(sqlite3.connect(tmp_path / "live/vault/ledger.db")) as reader:
            reader.executescript("PRAGMA wal_checkpoint(FULL); BEGIN; SELECT count(*) FROM entries")
            live.remember(BADGERS)
            copy = copy_without_the_log(tmp_path / "live", tmp_path / "copy")
        assert losses(live) == []
    with Vault(copy) as vault:
        for number in range(3):
            vault.remember(f"Stoat {number} makes the ledger longer than it was.")
    with Vault(copy) as vault:
        assert (len(losses(vault)), vault.verify().ok) == (2, False)
        assert f"delete {copy / 'vault/lost'}" in losses(vault)[0]
        (copy / "vault/lost").unlink()
        assert (losses(vault), vault.verify().ok) == ([], True)


@pytest.mark.parametrize(("flipped", "warnings"), [(b"", 2), (b"9", 0)])
def test_an_older_database_is_noticed_unless_the_note_of_its_length_is_damaged(tmp_path, flipped, warnings):
    database, length = tmp_path / "home/vault/ledger.db", tmp_path / "home/vault/acknowledged"
    with Vault(tmp_path / "home") as vault:
        vault.remember(OTTERS)
    shutil.copy(database, tmp_path / "older")
    with Vault(tmp_path / "home") as vault:
        vault.remember(BADGERS)
    shutil.copy(tmp_path / "older", database)
    length.write_bytes(flipped + length.read_bytes())
    with Vault(tmp_path / "home") as vault:
        assert len(losses(vault)) == warnings
