import pytest

from memvault import Vault
from memvault.errors import InvalidInput
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened


def test_two_drives_take_turns_at_one_path_and_an_empty_mount_point_is_refused(
    backup, folder, home, tmp_path
):
    with Vault() as vault:
        (first,) = vault.backup_folders().places
        folder.rename(tmp_path / "first")
        folder.mkdir()
        with pytest.raises(InvalidInput, match="Is its drive mounted"):
            vault.create_backup(folder)
        assert list(folder.iterdir()) == []
        vault.create_backup(folder, new=True)
        issued = vault.forget("otters.md", confirm="otters.md")
        assert [first.id in line for line in issued.outstanding] == [True]
        folder.rename(tmp_path / "second")
        (tmp_path / "first").rename(folder)
        assert vault.certificate(issued.purge).outstanding == ()
        assert b"otters" not in recoverable_text(opened(vault).store, home, folder, tmp_path / "second")
        vault.create_backup(folder)
        assert [place.in_reach for place in vault.backup_folders().places] == [True, False]


def test_a_drive_that_is_mounted_elsewhere_is_the_same_folder(backup, folder, tmp_path):
    with Vault() as vault:
        vault.create_backup(folder.rename(tmp_path / "elsewhere"))
        assert vault.forget("otters.md", confirm="otters.md").outstanding == ()
