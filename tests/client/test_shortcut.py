"""`recall` and `status` by the short way to a running server."""

import json
import shutil
import sys
from contextlib import contextmanager

import httpx2
import pytest

from memvault import Vault
from memvault.client import shortcut
from memvault.core.vault.settings import load_settings
from memvault.hook.project import ensure_project
from tests.support.cli import Cli
from tests.support.servers import LOOPBACK, eventually, free_port

HEAVY = {"pydantic", "httpx2", "numpy", "sqlite3"}
REPORTING = (
    "import atexit, sys; from memvault.__main__ import main;"
    f"atexit.register(lambda: print('loaded:', *sorted({HEAVY} & sys.modules.keys()), file=sys.stderr));"
    "main()"
)
LONG_WAY = {"MEMVAULT_PASSPHRASE": "canary: a remote vault needs none"}


@pytest.fixture
def fresh(tmp_path):
    return Cli(tmp_path, (sys.executable, "-c", REPORTING))


def lightly(fresh, *arguments, **options):
    done = fresh(*arguments, **options)
    assert done.stderr.endswith("loaded:\n"), done.stderr
    return done.stdout


def fill(vault):
    vault.remember("Deploys are frozen on Fridays.")
    vault.remember("Deploys use Argo.", subject="deploys", key="tool", value="Argo", valid_from="2026-01-02")


def test_by_url_the_commands_load_nothing_heavy_and_print_what_the_library_would(server, cli, fresh):
    env = {"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": server.token}
    with Vault(url=server.url, token=server.token) as vault:
        fill(vault)
        vault.run_jobs()
    recall = ("recall", "deploys", "--explain", "--engine", "local", "--effort", "fast", "-n", "5")
    for arguments in (recall, ("status",), ("status", "--json")):
        assert lightly(fresh, *arguments, env=env) == cli(*arguments, env=env | LONG_WAY).stdout
    short, long = cli.json("recall", "deploys", env=env), cli.json("recall", "deploys", env=env | LONG_WAY)
    assert short["results"]
    assert short["receipt"].pop("clock") != long["receipt"].pop("clock")
    assert short == long


def test_the_shortcut_uses_the_projects_workspace_and_the_shared_ones(server, cli, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git" / "HEAD").touch()
    with Vault(url=server.url, token=server.token, workspace="team") as vault:
        fill(vault)
        vault.share()
    project = ensure_project(str(tmp_path))
    env = {"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": server.token}
    receipt = cli.json("recall", "deploys", env=env)["receipt"]
    assert (receipt["workspace"], receipt["shared"]) == (project.workspace, ["team"])


def test_a_refusal_is_explained_by_the_library(server, cli):
    env = {"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": server.token}
    assert "limit: " in cli("recall", "deploys", "--limit", "0", env=env, expect=2).stderr
    assert "--effort" in cli("recall", "deploys", "--effort", "huge", env=env, expect=2).stderr
    for wrong in ((), ("deploys", "more"), ("deploys", "--limt", "3")):
        assert "Usage:" in cli("recall", *wrong, env=env, expect=2).stderr
    assert "Usage:" in cli("status", "--help", env=env).stdout
    assert "The token is unknown" in cli("status", env=env | {"MEMVAULT_TOKEN": "canary"}, expect=1).stderr


def way():
    try:
        with shortcut.shortcut() as server:
            return server.url or "own"
    except shortcut.NoShortcut:
        return None


def test_other_settings_close_the_shortcut_until_they_have_been_loaded(home, monkeypatch):
    url = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setenv("MEMVAULT_URL", url)
    monkeypatch.setenv("MEMVAULT_TOKEN", "canary")
    assert way() == url
    home.mkdir()
    (home / "config.toml").write_text('admission = "manual"')
    assert way() is None
    shortcut.note_settings(load_settings())
    assert way() == url
    (home / "config.toml").write_text('admission = "wrong"')
    assert way() is None


def test_the_saved_server_is_taken_unless_a_setting_names_another(home):
    home.mkdir()
    port = free_port()
    forwards = {"api": {"local": port, "remote": 8765}}
    saved = {"ssh": {"destination": "box"}, "forwards": forwards, "owner": {"name": "me", "secret": "canary"}}
    (home / "server.json").write_text(json.dumps(saved))
    shortcut.note_settings(load_settings())
    assert way() == f"http://127.0.0.1:{port}"
    (home / "config.toml").write_text(f'url = "http://127.0.0.1:{free_port()}"')
    shortcut.note_settings(load_settings())
    assert way() is None


def test_an_offer_holds_only_in_its_home_under_its_settings_while_its_server_lives(
    home, monkeypatch, tmp_path
):
    with shortcut.offer(home, shortcut.settings_mark(home), f"http://127.0.0.1:{free_port()}", "canary"):
        assert way() == "own"
        assert (home / shortcut.OFFER_NAME).stat().st_mode & 0o077 == 0
        copy = shutil.copytree(home, tmp_path / "copy")
        for name, value in (("MEMVAULT_HOME", str(copy)), ("MEMVAULT_HALF_LIFE_DAYS", "3")):
            with monkeypatch.context() as patch:
                patch.setenv(name, value)
                assert way() is None
    assert way() is None


@contextmanager
def serving(cli, **options):
    with cli.started("serve", "--port", "0", "--json", **options) as process:
        url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
        eventually(lambda: httpx2.get(f"{url}/ready", timeout=120, **LOOPBACK).is_success)
        yield url


def test_the_homes_own_server_answers_its_commands_and_its_token_reaches_no_more(cli, fresh, home, vault):
    fill(vault)
    with serving(cli) as url:
        by_server = lightly(fresh, "recall", "deploys")
        assert f" at {home}: " in lightly(fresh, "status")
        offered = json.loads((home / shortcut.OFFER_NAME).read_bytes())
        headers = {"Authorization": f"Bearer {offered['token']}"}
        assert httpx2.get(f"{url}/v1/tokens", headers=headers, **LOOPBACK).status_code == 401
        assert httpx2.get(f"{offered['address']}/v1/status", **LOOPBACK).status_code == 401
    assert "Fridays" in by_server
    assert cli("recall", "deploys").stdout == by_server  # The killed server has left its offer behind.


def test_a_vault_under_a_passphrase_is_not_offered(cli, home):
    with serving(cli, env={"MEMVAULT_PASSPHRASE": "canary horse"}):
        assert not (home / shortcut.OFFER_NAME).exists()
