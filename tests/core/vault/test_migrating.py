from contextlib import closing

import pytest

from memvault import Vault
from memvault.core.vault import opening
from memvault.core.vault.settings import load_settings
from memvault.errors import Damaged
from memvault.features.backups.restore import restore
from memvault.store.home import Home
from memvault.store.migrations import MIGRATIONS
from memvault.store.store import Store
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened, tamper, texts


def upgrade(home, step):
    with closing(Store(Home(home))) as store:
        opening.upgrade(store, (*MIGRATIONS, step))


def failing(database):
    raise RuntimeError


@pytest.mark.parametrize("folder_is", ["in reach", "unmounted", "unknown"])
def test_the_backup_taken_first_undoes_a_ruinous_migration(vault, home, tmp_path, folder_is):
    if folder_is != "unknown":
        vault.create_backup(tmp_path / "backups")
    if folder_is == "unmounted":
        (tmp_path / "backups").rename(tmp_path / "away")
    vault.remember("Otters hold hands.")
    vault.close()
    upgrade(home, lambda database: database.execute("DROP TABLE entries"))
    folder = tmp_path / "backups" if folder_is == "in reach" else home / "before-migration"
    newest = max(folder.glob("manifests/*"), key=lambda path: path.stat().st_mtime_ns).stem
    restore(load_settings(), folder, newest, newest, None)
    with Vault() as restored:
        assert texts(restored.recall("otters")) == ["Otters hold hands."]


def test_a_purge_reaches_that_backup(vault, home):
    note = vault.remember("Otters hold hands.").id
    with pytest.raises(RuntimeError):
        upgrade(home, failing)
    assert vault.list_backups(home / "before-migration").backups
    vault.forget(note, confirm=note)
    assert b"otters" not in recoverable_text(opened(vault).store, home, home / "before-migration")


def test_a_vault_that_cannot_be_backed_up_is_not_migrated(vault, home):
    vault.remember("Otters hold hands.")
    vault.close()
    tamper(home, "DELETE FROM entries WHERE position = (SELECT max(position) FROM entries)")
    with pytest.raises(Damaged, match="not backed up"):
        upgrade(home, failing)
