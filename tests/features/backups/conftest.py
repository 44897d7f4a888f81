import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.features.backups.recovery_key import export_recovery_key
from memvault.features.backups.restore import restore


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backups"


@pytest.fixture
def backup(loaded_models, notes, folder, tmp_path):
    """Of a closed vault with the otters and the badgers, whose recovery key is saved."""
    with Vault() as vault:
        vault.import_paths(
            notes.write("otters.md", "Otters hold hands."), notes.write("badgers.md", "Badgers dig setts.")
        )
        made = vault.create_backup(folder).id
    export_recovery_key(load_settings(), tmp_path / "recovery.key")
    return made


@pytest.fixture
def restore_into(folder, tmp_path):
    def restore_into(home, backup, source=folder):
        return restore(load_settings(home), source, backup, backup, tmp_path / "recovery.key")

    return restore_into
