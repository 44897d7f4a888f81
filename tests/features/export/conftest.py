import pytest

from memvault import Vault


@pytest.fixture
def out(tmp_path):
    return tmp_path / "export"


@pytest.fixture
def empty(loaded_models, tmp_path):
    with Vault(tmp_path / "new-home") as vault:
        yield vault


@pytest.fixture
def small(loaded_models, open_vault, notes):
    vault = open_vault()
    notes.write("ops/deploy.md", "Deploys are frozen on Fridays.\n")
    notes.write("canary-folder/pay.md", "The salary canary is 7731.\n")
    vault.import_paths(notes)
    vault.remember("We use npm.", subject="shop", key="manager", value="npm")
    return vault
