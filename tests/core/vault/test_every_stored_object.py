"""Sweeps over all that a vault stores: any damage is reported, and a purge leaves none of its keys."""

import shutil
from itertools import count

import pytest

from memvault import MemvaultError, Vault
from memvault.features.backups.folder import BackupDirectory
from tests.support.folders import every_byte_under
from tests.support.vaults import opened, tamper

HARMS = {
    "flipped": lambda content: content[:20] + bytes([content[20] ^ 1]) + content[21:],
    "truncated": lambda content: content[: len(content) // 2],
    "removed": lambda content: None,
}


@pytest.fixture
def filled(loaded_models, vault, notes):
    vault.import_paths(notes.write("diary.md", "The quokka sleeps."))
    passage = vault.recall("quokka").results[0].id
    vault.remember("The quokka sleeps.", subject="quokka", key="state", value="asleep", cites=passage)
    vault.request_action("To Bo: the quokka sleeps.", memories=[passage])
    vault.create_token("reader")
    return vault


def harm_row(home, table, column, rowid, content):
    change = (
        f"DELETE FROM {table}" if content is None else f"UPDATE {table} SET {column} = x'{content.hex()}'"
    )
    tamper(home, f"{change} WHERE {rowid}")


def harm_file(path, content):
    path.unlink() if content is None else path.write_bytes(content)


def is_reported(home):
    try:
        with Vault(home) as vault:
            return not vault.verify().ok
    except MemvaultError:
        return True


@pytest.mark.parametrize("harm", HARMS)
def test_damage_to_any_entry_key_or_file_is_reported(filled, home, tmp_path, harm):
    store, spoil, copies = opened(filled).store, HARMS[harm], count()
    rows = [
        *(
            ("entries", "body", f"position = {position}", body)
            for position, body in store.database.execute("SELECT position, body FROM entries")
        ),
        # The index's and the staging area's keys seal only what can be made again.
        *(
            ("keyring", "wrapped", f"subject = '{row.subject}'", row.wrapped)
            for row in store.keyring.rows()
            if not row.subject.startswith(("index", "staging"))
        ),
    ]
    filled.close()
    files = [*home.glob("vault/snapshots/*/*"), home / "master.key"]
    assert (len(rows) > 15, len(files), is_reported(home)) == (True, 3, False)
    unreported = []
    for table, column, which, content in rows:
        copy = shutil.copytree(home, tmp_path / f"copy-{next(copies)}")
        harm_row(copy, table, column, which, spoil(content))
        unreported += [] if is_reported(copy) else [which]
    for path in files if harm == "flipped" else [*files, home / "vault" / "ledger.db"]:
        copy = shutil.copytree(home, tmp_path / f"copy-{next(copies)}")
        harm_file(copy / path.relative_to(home), spoil(path.read_bytes()))
        unreported += [] if is_reported(copy) else [path.name]
    assert unreported == []


def test_no_file_keeps_a_key_that_opened_anything_purged(filled, home, tmp_path):
    """This also covers the index and the actions, and whatever a free page or the log could hold."""
    store, folder = opened(filled).store, tmp_path / "backups"
    filled.create_backup(folder)
    before = {row.subject: row.wrapped for row in store.keyring.rows()}
    telling = [
        wrapped
        for subject, wrapped in before.items()
        if subject.startswith(("mem_", "snap_", "src_", "act_", "index"))
    ]

    def found():
        backed_up = BackupDirectory(folder, store.recovery_key).keys().keys
        everything = (
            every_byte_under(home)
            + every_byte_under(folder)
            + b"".join(row.wrapped or b"" for row in backed_up)
        )
        return [wrapped in everything for wrapped in telling]

    assert found() == [True] * 6
    filled.forget("diary.md", confirm="diary.md")
    assert found() == [False] * 6
