import json
import os
import plistlib
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from memvault import Vault
from memvault.cli.main import app
from memvault.client.setup.agents import Agent, files_of, hook_handlers
from memvault.client.setup.checks import client_checks
from memvault.client.setup.services import Service, launch_agent, server_service
from memvault.core.vault.settings import load_settings
from memvault.errors import InvalidInput
from memvault.hook.connection import load_connection
from tests.support.needs import lacking

PLUGIN = Path(__file__).parents[3] / "plugins" / "memvault"
AWKWARD = 'my "notes" 100% $HOME it\'s \\'
THEIR_HOOKS = """\
{
\t"extraKnownMarketplaces": {"théirs": {"source": [1.0, 2]}},
\t"hooks": {
\t\t"Stop": [ {"hooks": [{"type": "command", "command": "say done"}]} ]
\t}
}
"""
THEIR_SERVERS = {
    Agent.CODEX: '# Mine.\nnote = """\n[mcp_servers.memvault]\n"""\n\n[mcp_servers.x] # Keep.\ncommand = "x"',
    Agent.CLAUDE: '{"mcpServers":{"x":{"command":"x"}},"theme":"dark"}',
}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A scratch HOME, and a `systemctl` that only takes notes."""
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("MEMVAULT_MODEL_CACHE", str(load_settings().model_cache))  # It would follow HOME.
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for manager in ("systemctl", "launchctl"):
        (tmp_path / manager).write_text('#!/bin/sh\necho "$*" >> "$0.calls"\n')
        (tmp_path / manager).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return folder


def run(*arguments):
    result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_settings(agent):
    files = files_of(agent)
    files.hooks.parent.mkdir()
    files.hooks.write_text(THEIR_HOOKS)
    files.servers.write_text(THEIR_SERVERS[agent])
    return files


def test_nothing_is_written_by_a_dry_run_or_without_consent(user, home):
    assert run("setup", "codex", "--dry-run", "--share-default", "--service")["steps"]
    with pytest.raises(InvalidInput, match="--yes"):
        run("setup", "codex")
    assert not contents(user)
    assert not home.exists()


@pytest.mark.parametrize("agent", Agent)
def test_set_up_is_idempotent_and_rollback_restores_every_byte(agent, user, home):
    with_settings(agent)
    before = contents(user)
    run("setup", agent, "--yes", "--share-default", "--service")
    assert all(contents(user)[path] != content for path, content in before.items())
    assert run("setup", agent, "--yes", "--share-default")["steps"] == []
    run("setup", agent, "--rollback", "--yes")
    assert contents(user) == before
    assert client_checks(home) == []
    with Vault() as vault:
        assert [token.revoked for token in vault.list_tokens().tokens] == [True]
        assert not vault.whoami().shared_workspaces


def test_rollback_keeps_what_the_owner_changed_since():
    files = with_settings(Agent.CODEX)
    run("setup", "codex", "--yes")
    later = "\n\n# About y.\n[marketplaces.y]\nsource = 'y'\n"
    files.servers.write_text(files.servers.read_text() + later)
    hooks = json.loads(files.hooks.read_text())
    hooks["hooks"]["SessionStart"][0]["hooks"].append({"command": "mine"})
    files.hooks.write_text(json.dumps(hooks))
    run("setup", "codex", "--rollback", "--yes")
    assert files.servers.read_text() == THEIR_SERVERS[Agent.CODEX] + later
    wanted = json.loads(THEIR_HOOKS)
    wanted["hooks"]["SessionStart"] = [{"hooks": [{"command": "mine"}]}]
    assert json.loads(files.hooks.read_text()) == wanted


def test_another_home_replaces_the_entries_and_keeps_the_owners_keys(tmp_path, monkeypatch):
    files = files_of(Agent.CODEX)
    run("setup", "codex", "--yes")
    files.servers.write_text(files.servers.read_text() + "tool_timeout_sec = 5\n")
    monkeypatch.setenv("MEMVAULT_HOME", moved := str(tmp_path / AWKWARD))
    run("setup", "codex", "--yes")
    server = tomllib.loads(files.servers.read_text())["mcp_servers"]["memvault"]
    assert (server["args"], server["tool_timeout_sec"]) == (["mcp", "--home", moved], 5)
    [group] = json.loads(files.hooks.read_text())["hooks"]["Stop"]
    assert shlex.split(group["hooks"][0]["command"])[1:] == ["codex", "--home", moved]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hooks.json", "{oops"),
        ("hooks.json", '{"hooks": []}'),
        ("config.toml", "[oops"),
        ("config.toml", "mcp_servers = {}"),
        ("config.toml", "[mcp_servers.memvault]\ncommand = 'theirs'"),
    ],
)
def test_settings_that_cannot_be_edited_stop_it_before_any_change(user, home, name, text):
    (user / ".codex").mkdir()
    (path := user / ".codex" / name).write_text(text)
    with pytest.raises(InvalidInput, match=f"{name} was left as it is"):
        run("setup", "codex", "--yes")
    assert contents(user) == {path: text.encode()}
    assert not home.exists()


def test_the_connection_stays_until_the_last_agent_is_rolled_back(user, home):
    for agent in Agent:
        run("setup", agent, "--yes")
    run("setup", "codex", "--rollback", "--yes")
    assert load_connection(str(home))
    run("setup", "claude", "--rollback", "--yes")
    assert not load_connection(str(home))
    assert not contents(user)


def test_a_revoked_token_is_reported_and_replaced_on_a_remote_server(server, home, monkeypatch):
    def failures():
        return [check.detail for check in client_checks(home) if not check.ok]

    monkeypatch.setenv("MEMVAULT_URL", server.url)
    monkeypatch.setenv("MEMVAULT_TOKEN", server.token)
    run("setup", "claude", "--yes")
    assert load_connection(str(home)).token != server.token
    assert failures() == []
    with Vault() as vault:
        vault.revoke_token(
            next(token.id for token in vault.list_tokens().tokens if not token.contract.is_owner)
        )
    assert "refuses the saved token" in failures()[0]
    run("setup", "claude", "--yes")
    assert failures() == []
    assert not (home / "vault").exists()


@pytest.mark.parametrize("agent", Agent)
def test_the_plugin_has_the_same_hooks_as_set_up(agent):
    hooks = json.loads((PLUGIN / "hooks" / f"{agent}.json").read_text())["hooks"]
    handlers = hook_handlers(agent, f'sh "${{CLAUDE_PLUGIN_ROOT}}/run.sh" {agent}')
    assert hooks == {event: [{"hooks": [handler]}] for event, handler in handlers.items()}


def test_a_watched_folder_with_an_awkward_name_makes_a_valid_unit(user, tmp_path):
    if not shutil.which("systemd-analyze"):
        lacking("systemd-analyze")
    (tmp_path / AWKWARD).mkdir()
    run("service", "install", "--watch", AWKWARD, "--yes")
    [service] = run("service", "status")["services"]
    assert r"""/my \"notes\" 100%% $$HOME it's \\" """ in Path(service["path"]).read_text()
    verified = subprocess.run(["systemd-analyze", "verify", service["path"]], capture_output=True, text=True)
    assert verified.returncode == 0
    assert service["name"] not in verified.stderr
    run("service", "remove", "--watch", AWKWARD, "--yes")
    calls = (tmp_path / "systemctl.calls").read_text()
    assert calls.index("--user restart") < calls.index("--user disable --now")
    assert not contents(user)


def test_a_launch_agent_keeps_its_arguments_as_text():
    service = Service("memvault-server", "", ("/bin/memvault", f"<{AWKWARD}&"), {"MEMVAULT_HOME": "/home"})
    assert plistlib.loads(launch_agent(service).encode())["ProgramArguments"] == list(service.command)


def test_the_servers_service_can_find_a_providers_program_and_login(monkeypatch):
    monkeypatch.setenv("PATH", "/nvm/bin", prepend=":")
    monkeypatch.setenv("CODEX_HOME", "/logins/codex")
    job = plistlib.loads(launch_agent(server_service(load_settings(), 4310)).encode())
    carried = job["EnvironmentVariables"]
    assert (carried["PATH"], carried["CODEX_HOME"]) == (os.environ["PATH"], "/logins/codex")


def test_a_line_break_in_a_path_cannot_add_a_line_to_a_unit(tmp_path):
    (tmp_path / "a\nb").mkdir()
    with pytest.raises(InvalidInput, match="Rename"):
        run("service", "install", "--watch", "a\nb", "--yes")


def test_a_clone_joins_by_the_command_that_show_prints(tmp_path, monkeypatch):
    with pytest.raises(InvalidInput, match="Git checkout"):
        run("project", "init")
    for name in ("here", "there"):
        subprocess.run(["git", "init", "-q", name], check=True)
    monkeypatch.chdir(tmp_path / "here")
    here = run("project", "init")
    command = run("project", "show")["join"].split()[1:]
    monkeypatch.chdir(tmp_path / "there")
    with pytest.raises(InvalidInput, match="not a project's id"):
        run("project", "join", "default")
    there = run(*command)
    assert there["workspace"] == here["workspace"]
    assert there["checkout_id"] != here["checkout_id"]
    run("project", "exclude")
    assert run("project", "show")["excluded"]
    assert run("project", "include") == there


@pytest.fixture
def past(user, tmp_path):
    """Codex is logged in, and has one session behind it."""
    (tmp_path / "codex").touch(0o755)
    (user / ".codex/sessions").mkdir(parents=True)
    (user / ".codex/auth.json").write_text("{}")
    payloads = {
        "session_meta": {"id": "t", "cwd": str(user)},
        "event_msg": {"type": "user_message", "message": "We store prices in cents."},
    }
    records = ({"timestamp": "2026-03-02T09:00:00Z", "type": k, "payload": p} for k, p in payloads.items())
    (user / ".codex/sessions/rollout.jsonl").write_text("\n".join(map(json.dumps, records)))


def imported_sessions():
    with Vault(workspace="sessions") as vault:
        return len(vault.list_sessions().sessions)


def test_yes_alone_chooses_no_provider_and_imports_nothing(past):
    assert "--codex-provider" in run("setup", "codex", "--yes")["next"][-1]
    assert (load_settings().provider.kind, imported_sessions()) == ("none", 0)


@pytest.mark.parametrize(
    ("answers", "kind", "sessions"), [("y\ny\ny\n", "codex", 1), ("\nn\ny\n", "none", 0)]
)
def test_the_provider_is_offered_with_its_budget_and_so_is_history(
    past, monkeypatch, answers, kind, sessions
):
    monkeypatch.setattr("memvault.cli.setup.require_consent", lambda *_: None)  # As at a terminal.
    shown = CliRunner().invoke(app, ["setup", "codex", "--no-share-default", "--no-service"], input=answers)
    assert "1,000,000 tokens a day" in shown.output
    assert (load_settings().provider.kind, imported_sessions()) == (kind, sessions)


@pytest.mark.parametrize("config", ["", "# Mine.\ntemporary_days = 3\n", "[provider]\ndaily_tokens = 500\n"])
def test_rollback_drops_the_provider_and_keeps_the_history(past, home, config):
    home.mkdir()
    (home / "config.toml").write_text(config)
    assert run("setup", "codex", "--yes", "--codex-provider", "--import-history")["history"]["stored"] == 1
    assert load_settings().provider.kind == "codex"
    assert run("setup", "codex", "--yes", "--codex-provider")["steps"] == []
    run("setup", "codex", "--rollback", "--yes")
    assert (contents(home).get(home / "config.toml", b"").decode(), imported_sessions()) == (config, 1)


def test_the_provider_needs_a_login_and_replaces_no_other(past, user, home, monkeypatch):
    (user / ".codex/auth.json").unlink()
    with pytest.raises(InvalidInput, match="codex login"):
        run("setup", "codex", "--yes", "--codex-provider")
    monkeypatch.setenv("MEMVAULT_PROVIDER__KIND", "claude_cli")
    with pytest.raises(InvalidInput, match="Another provider"):
        run("setup", "codex", "--yes", "--codex-provider")
    assert not home.exists()
