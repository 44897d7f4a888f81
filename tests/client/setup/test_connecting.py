"""A real sshd, tunnel and server. The stack's script is a stand-in here; tests/stack runs the real one."""

import json
import plistlib
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

from memvault import Vault
from memvault.cli.main import app
from memvault.cli.serving import web_port
from memvault.client.mcp.backends import AgentBackends
from memvault.client.setup import services
from memvault.client.setup.connecting import TUNNEL, choose_forwards, tunnel_opens
from memvault.client.setup.services import Launchd
from memvault.core.vault.saved_server import Forward, load_saved_server
from memvault.core.vault.settings import load_settings
from memvault.domain.contract import Right
from memvault.errors import Damaged, InvalidInput, Unauthenticated, Unavailable
from memvault.hook.connection import AgentsConnection, load_connection, save_connection
from memvault.hook.spool import Spool
from tests.support.needs import lacking
from tests.support.servers import free_port, running_server
from tests.support.ssh_server import new_key, running_sshd

PASSPHRASE = "it's $ecret; très"
STACK_SCRIPT = """#!/bin/sh
export MEMVAULT_HOME=~/vault
echo "Welcome to the server."
command=$1 && shift
case $command in
  status) state='"locked": false, "running": true'
    [ -e ~/locked ] && state='"locked": true, "running": false'
    echo "{{$state, \\"ports\\": {{\\"web\\": {web}, \\"api\\": {api}, \\"control_plane\\": null}}}}" ;;
  unlock) cmp -s - ~/locked && rm ~/locked || {{ echo "The passphrase is wrong." >&2; exit 1; }} ;;
  token) exec {python} -m memvault token create "$@" ;;
  memvault) exec {python} -m memvault "$@" ;;
esac
"""


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A scratch HOME, and a service manager that only takes notes."""
    monkeypatch.setenv("MEMVAULT_MODEL_CACHE", str(load_settings().model_cache))  # It would follow HOME.
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    for manager in ("systemctl", "launchctl"):
        (tmp_path / manager).write_text('#!/bin/sh\necho "$*" >> "$0.calls"\n')
        (tmp_path / manager).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")


@pytest.fixture
def sshd(tmp_path):
    with running_sshd(tmp_path / "sshd") as running:
        running.api_port = free_port()
        script = running.home / ".local/bin/memvault-stack"
        script.parent.mkdir(parents=True)
        script.write_text(STACK_SCRIPT.format(web=free_port(), api=running.api_port, python=sys.executable))
        script.chmod(0o755)
        yield running


def run(*arguments, given=None):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], given, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def connect(sshd, *flags):
    return run("connect", sshd.destination, "--ssh-config", sshd.config, *flags)


@contextmanager
def tunnel(home):
    with subprocess.Popen(run("tunnel")["command"], stderr=subprocess.DEVNULL) as process:
        try:
            assert tunnel_opens(load_saved_server(home), 60)
            yield
        finally:
            process.terminate()


def start_session(tmp_path, session):
    payload = {"hook_event_name": "SessionStart", "session_id": session, "source": "startup", "cwd": "/"}
    hook = [Path(sys.executable).with_name("memvault-hook"), "claude"]
    printed = subprocess.run(
        hook, input=json.dumps(payload), capture_output=True, text=True, check=True
    ).stdout
    return json.loads(printed or "{}").get("systemMessage", "")


def test_a_client_connects_sees_a_lock_unlocks_and_leaves(loaded_models, sshd, home, tmp_path):
    with Vault() as local:
        local.remember("The quokka is on the laptop.")
        before = AgentsConnection(
            "http://127.0.0.1:4310", local.create_token("old", agent=True).token, "laptop"
        )
        local_length = local.status().ledger_entries
    save_connection(str(home), before)
    with ExitStack() as stack, ExitStack() as reboot:
        server = reboot.enter_context(running_server(sshd.home / "vault", sshd.api_port))
        assert len(connect(sshd, "--dry-run", "--no-start")["steps"]) == 5
        assert (load_saved_server(home), load_connection(str(home))) == (None, before)
        connected = connect(sshd, "--yes", "--no-start")
        assert connected["ports"]["api"] != sshd.api_port  # The server itself has that port here.
        assert (home / "server.json").stat().st_mode & 0o077 == 0
        with pytest.raises(Unavailable, match="cannot be reached through the tunnel"):
            run("recall", "quokka")

        stack.enter_context(tunnel(home))
        again = run("connect", "--yes")
        assert (again["steps"], again["ports"], again["doctor"]["ok"]) == ([], connected["ports"], True)
        assert web_port(load_settings()) == connected["ports"]["web"]
        run("remember", "The quokka is on the server.")
        assert [each["text"] for each in run("recall", "quokka")["results"]] == [
            "The quokka is on the server."
        ]
        agent = stack.enter_context(closing(AgentBackends(load_settings())))
        backend, caller = agent.connect("default")
        assert (backend.url, Right.MANAGE in caller.contract.rights) == (connected["url"], False)
        assert (start_session(tmp_path, "one"), Spool(str(home)).status().events) == ("", 0)
        with Vault(url=server.url) as elsewhere, pytest.raises(Unauthenticated, match="is needed"):
            elsewhere.status()
        run("key", "export", tmp_path / "recovery.key")
        assert (
            tmp_path / "recovery.key"
        ).read_text().strip() == server.vault.store.recovery_key.material.hex()

        reboot.close()
        (sshd.home / "locked").write_text(f"{PASSPHRASE}\n")
        for attempt in (lambda: run("recall", "quokka"), lambda: agent.connect("default")):
            with pytest.raises(Unavailable, match=r"is locked.*`memvault unlock`"):
                attempt()
        for session in ("two", "three"):
            assert start_session(tmp_path, session).count("Run `memvault unlock`") == 1
        with pytest.raises(Unavailable, match="The passphrase is wrong"):
            run("unlock", given="guess\n")
        server = reboot.enter_context(running_server(sshd.home / "vault", sshd.api_port))
        unlocked = run("unlock", given=f"\ufeff{PASSPHRASE}\r\n")
        assert unlocked == {"was_locked": True, "running": True, "events_delivered": 2}

        secret = load_saved_server(home).owner.secret
        late = {"id": "late", "workspace": "sessions", "session": "four", "agent": "claude", "kind": "start"}
        Spool(str(home)).append([late | {"time": "2026-03-02T09:00:00Z"}])
        assert run("connect", "--rollback", "--yes")["next"] == []
        left = Spool(str(home)).status()
        assert (left.events, left.set_aside) == (0, 0)
        assert server.request("GET", "/v1/status", token=secret).status_code == 401
    assert (load_saved_server(home), services.installed()) == (None, [])
    assert load_connection(str(home))[:2] == before[:2]
    assert run("status")["ledger_entries"] == local_length


def test_the_tunnels_service_is_sound_and_a_lost_server_can_be_left(sshd, home, monkeypatch):
    if not shutil.which("systemd-analyze"):
        lacking("systemd-analyze")
    run("service", "install", "--yes")
    local_server = services.path_of(services.SERVER).read_text()
    connect(sshd, "--yes", "--no-start")
    unit = services.path_of(TUNNEL)
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, str(unit) in verified.stderr) == (0, False)
    wanted = (
        "Restart=always",
        "ExitOnForwardFailure=yes",
        "StrictHostKeyChecking=yes",
        "ServerAliveInterval",
    )
    assert [word for word in wanted if word not in unit.read_text()] == []
    assert ([state.name for state in services.installed()], (home / "vault").exists()) == ([TUNNEL], False)
    with monkeypatch.context() as mac:
        mac.setattr(services, "manager", Launchd)
        connect(sshd, "--yes", "--no-start")
        job = plistlib.loads(services.path_of(TUNNEL).read_bytes())
    assert (job["KeepAlive"], job["ProgramArguments"]) == (True, run("tunnel")["command"])
    assert "/opt/homebrew/bin" in job["EnvironmentVariables"]["PATH"].split(":")
    with pytest.raises(InvalidInput, match="--rollback"):
        run("connect", "other@127.0.0.1", "--yes")

    sshd.authorized_keys.write_text("")
    assert "were not revoked" in run("connect", "--rollback", "--yes")["next"][0]
    assert (load_saved_server(home), load_connection(str(home)), unit.exists()) == (None, None, False)
    assert services.path_of(services.SERVER).read_text() == local_server


SLOW_LAUNCHD = """#!/bin/sh
case $1 in
  bootout) echo 2 >"$0.left" ;;
  print) left=$(cat "$0.left") && [ "$left" -gt 0 ] && echo $((left - 1)) >"$0.left" ;;
  enable) rm -f "$0.disabled" ;;
  bootstrap) [ "$(cat "$0.left")" = 0 ] && [ ! -e "$0.disabled" ] && touch "$0.started" ;;
esac
"""
"""Like the real one, it keeps a job a while after `bootout`, and loads neither that nor a disabled one."""


def test_a_launch_agent_is_started_again_only_once_it_is_gone_and_enabled(tmp_path):
    (tmp_path / "launchctl").write_text(SLOW_LAUNCHD)
    (tmp_path / "launchctl.left").write_text("99")
    (tmp_path / "launchctl.disabled").touch()
    Launchd().start(tmp_path / f"{TUNNEL}.plist")
    assert (tmp_path / "launchctl.started").exists()


def change_host_key(sshd):
    host = sshd.known_hosts.read_text().split()[0]
    sshd.known_hosts.write_text(f"{host} {new_key(sshd.home / 'other')}")
    sshd.config.write_text(f"{sshd.config.read_text()}StrictHostKeyChecking no\n")


def offer_other_keys_first(sshd):
    others = [sshd.home / f"other-{number}" for number in range(6)]  # As many as sshd hears out.
    for other in others:
        new_key(other)
    sshd.config.write_text("".join(f"IdentityFile {other}\n" for other in others) + sshd.config.read_text())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (offer_other_keys_first, "before all your keys were tried"),
        (lambda sshd: sshd.known_hosts.write_text(""), "host key of .* is not known"),
        (change_host_key, "host key of .* has changed"),
        (lambda sshd: sshd.authorized_keys.write_text(""), "takes none of your keys"),
        (lambda sshd: shutil.rmtree(sshd.home / ".local"), "has no ~/.local/bin/memvault-stack"),
        (lambda sshd: (sshd.home / "locked").touch(), "is locked. Run `memvault unlock "),
    ],
)
def test_a_server_that_cannot_be_used_is_explained_and_nothing_is_written(sshd, home, spoil, message):
    spoil(sshd)
    with pytest.raises(Unavailable, match=message):
        connect(sshd, "--yes")
    assert (home.exists(), services.installed()) == (False, [])


@pytest.mark.parametrize("destination", ["-v", "me@server:22", "me@my server", "me@", "me@-x"])
def test_what_is_no_destination_never_reaches_ssh(destination):
    with pytest.raises(InvalidInput, match="user@server"):
        CliRunner().invoke(app, ["connect", "--yes", "--", destination], catch_exceptions=False)


def test_a_damaged_record_of_the_server_opens_no_local_vault(home):
    home.mkdir()
    (home / "server.json").write_text("{")
    with pytest.raises(Damaged, match=r"server\.json"):
        Vault()
    assert not (home / "vault").exists()


def test_ports_keep_their_numbers_where_they_can():
    def local(remote, earlier, busy):
        chosen = choose_forwards(remote, earlier, lambda port: port not in busy)
        return [forward.local for forward in chosen.values()]

    assert local({"web": 4310, "api": 8765}, {}, set()) == [4310, 8765]
    assert local({"web": 4310, "api": 4311}, {}, {4310}) == [4312, 4311]
    assert local({"web": 80, "api": 8765}, {"api": Forward(local=9000, remote=8765)}, set()) == [1024, 9000]


@pytest.mark.parametrize("saved", [b"mv_x\n", b"\xef\xbb\xbfmv_x\r\n", "mv_x\r\n".encode("utf-16")])
def test_a_token_file_is_read_however_it_was_saved(tmp_path, monkeypatch, saved):
    monkeypatch.setenv("MEMVAULT_TOKEN_FILE", str(tmp_path / "token"))
    with pytest.raises(InvalidInput, match=r"token_file: .* cannot be read"):
        load_settings()
    (tmp_path / "token").write_bytes(saved)
    assert load_settings().token.get_secret_value() == "mv_x"
