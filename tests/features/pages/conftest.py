import pytest

from tests.support.pages import PageFolder


@pytest.fixture
def vault(loaded_models, open_vault):
    return open_vault()


@pytest.fixture
def folder(vault, tmp_path):
    return PageFolder(vault, tmp_path / "pages")


@pytest.fixture
def deploy(vault, notes, folder):
    """The page of an imported file, in a synced folder."""
    notes.write(
        "deploy.md", "# Deploy\n\n## Freeze\n\nDeploys are frozen on Fridays.\n\n## Undo\n\nRevert it.\n"
    )
    vault.import_paths(notes.path)
    folder.sync()
    return "Workspaces/default/professional/Sources/notes/deploy.md"
