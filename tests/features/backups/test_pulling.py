import shutil

import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.errors import Damaged, InvalidInput, NotFound
from memvault.features.backups import create as backup_pulls
from memvault.features.backups.api import FINISH_PULL, PULL_OBJECTS
from memvault.features.backups.contents import NEWEST_KEPT
from memvault.features.backups.folder import BackupDirectory, BackupFiles
from memvault.features.backups.restore import restore
from memvault.store.sealing import key_file_content
from tests.support.folders import every_byte_under
from tests.support.servers import free_port, running_server
from tests.support.vaults import texts


@pytest.fixture
def client(loaded_models, server, notes):
    with Vault(url=server.url, token=server.token) as vault:
        vault.import_paths(
            notes.write("diary.md", "The quokka sleeps."), notes.write("b.md", "The wombat digs.")
        )
        yield vault


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "my copy"


def recalled_from(copy, backup_id, server, home):
    """On a machine that has nothing but the copy and the recovery key."""
    key_file = home.with_suffix(".key")
    key_file.write_bytes(key_file_content(server.vault.store.recovery_key))
    restore(load_settings(home), copy, backup_id, backup_id, key_file)
    with Vault(home) as restored:
        return sorted({*texts(restored.recall("quokka")), *texts(restored.recall("wombat"))})


def before(client, monkeypatch, operation, act):
    """`act` is done once, just before the client's next call of this operation."""
    call, pending = client.backend.call, [act]

    def intercepted(called, request):
        if called is operation and pending:
            pending.pop()()
        return call(called, request)

    monkeypatch.setattr(client.backend, "call", intercepted)


def test_a_pulled_copy_is_sealed_incremental_and_restores(client, server, copy, tmp_path, monkeypatch):
    monkeypatch.setattr(backup_pulls, "REPLY_BYTES_MAX", 1_000)  # So that files come in parts.
    first, second = client.pull_backup(copy), client.pull_backup(copy)
    assert (first.files_copied, second.files_copied) == (6, 2)  # Again: the ledger's end, and the jobs.
    assert b"quokka" not in every_byte_under(copy)
    assert recalled_from(copy, first.id, server, tmp_path / "new") == [
        "The quokka sleeps.",
        "The wombat digs.",
    ]


def test_the_certificate_names_the_copy_until_a_pull_takes_the_purge_there(client, server, copy, tmp_path):
    old = client.pull_backup(copy)
    files = len(list(copy.glob("objects/*/*")))
    certificate = client.forget("diary.md", confirm="diary.md")
    assert [str(copy) in line for line in certificate.outstanding] == [True]
    assert [place.purges_behind for place in client.backup_folders().places if place.client] == [1]
    new = client.pull_backup(copy)
    assert client.certificate(certificate.purge).outstanding == ()
    assert len(list(copy.glob("objects/*/*"))) == files + new.files_copied - 2
    assert recalled_from(copy, old.id, server, tmp_path / "new") == ["The wombat digs."]


@pytest.mark.parametrize(("moment", "is_named"), [(PULL_OBJECTS, False), (FINISH_PULL, True)])
def test_a_purge_during_a_pull_is_either_taken_along_or_named(
    client, server, copy, monkeypatch, moment, is_named
):
    purged = []
    before(client, monkeypatch, moment, lambda: purged.append(client.forget("diary.md", confirm="diary.md")))
    pulled = client.pull_backup(copy)
    known = BackupDirectory(copy, server.vault.store.recovery_key).keys().purges
    assert (bool(client.certificate(purged[0].purge).outstanding), bool(known)) == (is_named, not is_named)
    assert any("Pull again" in notice for notice in pulled.notices) == is_named


def test_a_file_that_arrives_damaged_leaves_the_copy_as_it_was(client, server, copy, tmp_path, monkeypatch):
    client.create_backup(tmp_path / "on the server")
    client.pull_backup(copy)
    files = BackupFiles(copy)
    held = files.ids(), files.keyring_bytes()

    def rot():
        for path in tmp_path.glob("on the server/objects/*/*"):
            path.write_bytes(b"rot")

    before(client, monkeypatch, PULL_OBJECTS, rot)
    with pytest.raises(Damaged, match="fails its checksum"):
        client.pull_backup(copy)
    assert (files.ids(), files.keyring_bytes()) == held
    assert not (server.vault.home.path / "outgoing").exists()


def test_rot_in_the_copy_is_mended_or_reported_and_old_backups_are_pruned(client, server, copy, tmp_path):
    old = client.pull_backup(copy)
    for path in copy.glob("objects/*/*"):
        path.write_bytes(b"rot")
    new = client.pull_backup(copy)
    assert f"The older backup {old.id} in this copy is damaged" in new.notices[0]
    assert len(recalled_from(shutil.copytree(copy, tmp_path / "c"), new.id, server, tmp_path / "new")) == 2
    assert sum(client.pull_backup(copy).pruned for _ in range(NEWEST_KEPT)) == 2


def test_a_server_that_lost_its_vault_cannot_overwrite_the_copy(client, copy, tmp_path):
    client.pull_backup(copy)
    held = every_byte_under(copy)
    with (
        running_server(tmp_path / "empty") as empty,
        Vault(url=empty.url, token=empty.token) as other,
        pytest.raises(InvalidInput, match="another vault"),
    ):
        other.pull_backup(copy)
    assert every_byte_under(copy) == held


@pytest.mark.parametrize("theirs", ["objects/ab/cdef", "keyring", "manifests/20260101T000000Z-abcdef.json"])
def test_another_programs_files_are_left_alone(theirs, copy):
    (copy / theirs).parent.mkdir(parents=True)
    (copy / theirs).write_text("Theirs.")
    with Vault(url=f"127.0.0.1:{free_port()}") as vault, pytest.raises(InvalidInput, match="another folder"):
        vault.pull_backup(copy)
    assert every_byte_under(copy).count(b"Theirs.") == 1


def test_a_copy_that_is_gone_is_not_taken_for_cleared_until_it_is_retired(client, copy):
    client.pull_backup(copy)
    purge = client.forget("diary.md", confirm="diary.md").purge
    with pytest.raises(InvalidInput, match="still holds keys"):
        client.retire_backup_folder(copy, confirm=copy)
    shutil.rmtree(copy)
    with pytest.raises(InvalidInput, match="Is its drive mounted"):
        client.pull_backup(copy)
    assert (copy.exists(), len(client.certificate(purge).outstanding)) == (False, 1)
    client.retire_backup_folder(copy.name, confirm=copy.name)
    assert client.certificate(purge).outstanding == ()
    assert client.pull_backup(copy).files_copied


def test_a_deleted_folder_is_retired_and_counts_again_once_it_is_used(loaded_models, vault, notes, tmp_path):
    folder = tmp_path / "backups"
    vault.import_paths(notes.write("diary.md", "The quokka sleeps."))
    vault.create_backup(folder)
    with pytest.raises(InvalidInput, match="still holds keys"):
        vault.retire_backup_folder(folder, confirm=folder)
    shutil.rmtree(folder)
    certificate = vault.forget("diary.md", confirm="diary.md")
    assert "out of reach" in certificate.outstanding[0]
    with pytest.raises(InvalidInput, match="confirm"):
        vault.retire_backup_folder(folder, confirm="yes")
    with pytest.raises(NotFound):
        vault.retire_backup_folder("elsewhere", confirm="elsewhere")
    vault.retire_backup_folder(folder, confirm=folder)
    vault.run_jobs()
    assert (vault.status().jobs, vault.certificate(certificate.purge).outstanding) == ((), ())
    assert vault.backup_folders().places == ()
    vault.create_backup(folder)
    assert [(place.path, place.in_reach) for place in vault.backup_folders().places] == [(str(folder), True)]
