import os

import pytest

from memvault import Vault
from memvault.errors import Forbidden
from tests.support.pages import SHOP, PageFolder, effects, use_npm
from tests.support.servers import eventually, running_server
from tests.support.vaults import texts, values


@pytest.fixture
def remote(loaded_models, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMVAULT_PAGES__EXPORT_HOURS", "24")
    monkeypatch.setattr("memvault.features.pages.serving.POLL_SECONDS", 0.02)
    monkeypatch.setattr("memvault.features.pages.serving.IDLE_REST", 1)
    monkeypatch.setattr("memvault.features.export.feature.POLL_SECONDS", 0.02)
    with running_server(tmp_path / "server") as server, Vault(url=server.url, token=server.token) as vault:
        yield vault


def test_a_server_keeps_its_pages_up_and_waits_for_typing_to_stop(remote, tmp_path):
    folder = PageFolder(remote, tmp_path / "server" / "pages")
    use_npm(remote)
    eventually(lambda: remote.pages_status().lag == 0)
    folder.edit(SHOP, "npm", "bun")
    remote.remember("It hosts in Paris.", subject="shop", key="region", value="Paris")
    eventually(
        lambda: "Paris" in "".join(file.read_text() for file in folder.path.glob("*/*/Journal/Days/*.md"))
    )
    assert "with bun" in folder.read(SHOP)
    assert remote.pages_status().lag > 0
    os.utime(folder.path / SHOP, (1, 1))
    eventually(lambda: remote.pages_status().lag == 0)
    assert values(remote.recall("shop package manager"))[0] == "bun"
    assert (remote.sync_pages().written, remote.sync_pages().remaining) == (0, 0)


def test_a_folder_syncs_through_the_api_for_the_owner_alone(remote, tmp_path):
    folder = PageFolder(remote, tmp_path / "laptop")
    use_npm(remote)
    folder.sync()
    folder.edit(SHOP, "npm", "bun")
    folder.write("Workspaces/zoo/Otto.md", "Otto is a zebra.")
    report = folder.sync()
    assert (effects(report), report.taken[1].workspace) == (["corrected", "imported"], "zoo")
    agent = Vault(url=remote.settings.url, token=remote.create_token("agent").token)
    with agent, pytest.raises(Forbidden):
        agent.sync_pages(folder.path)


def test_the_scheduled_export_loads_and_a_purge_reaches_it(remote, tmp_path):
    export = PageFolder(remote, tmp_path / "server" / "export")
    manifest = export.path / "manifest.json"
    secret = remote.remember("The quokka deal closes in May.").id
    remote.remember("The spare key is in the shed.")
    eventually(manifest.exists)
    remote.forget(secret, confirm=secret)
    eventually(manifest.exists)
    assert "quokka" not in export.everything()
    with Vault(tmp_path / "new") as new:
        eventually(lambda: (export.path / "README.md").exists())
        new.load_export(export.path)
        assert texts(new.recall("spare key")) == ["The spare key is in the shed."]
