"""What the two scripts refuse, and volumes that the owner has encrypted themselves."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.stack.downloads import CHECKOUT
from tests.stack.engine import run, sandbox
from tests.stack.server import PASSPHRASE, Server

NO_IMAGES = {"STACK_BASE_IMAGE": "Not An Image"}
"""Bootstrap then ends at the build, with the volume made."""


@pytest.fixture
def fresh(engine):
    server = Server(NO_IMAGES, Path(tempfile.mkdtemp(dir=sandbox())))
    shutil.copytree(sandbox() / "docker", server.home / ".docker")
    shutil.copytree(CHECKOUT / "deploy", server.checkout / "deploy")
    run("chown", "-R", f"{server.owner.pw_uid}:{server.owner.pw_gid}", server.home)
    return server


def bootstrap(server, *arguments, passphrase=PASSPHRASE, expect=1, **variables):
    script, environment = server.checkout / "deploy/bootstrap", server.variables | variables
    return server.run(script, *arguments, env=environment, input=passphrase, expect=expect).stderr


def script(server, *arguments, **options):
    return server.run(server.checkout / "deploy/memvault-stack", *arguments, **options)


def save_variables(server, **variables):
    """As an editor on Windows would."""
    config = server.home / ".config/memvault-stack"
    config.mkdir(parents=True)
    every = {
        "STACK_USER": "1500:1500",
        "STACK_IMAGE": "Not An Image",
        "STACK_MODELS": "/",
        "STACK_BACKUPS": "/",
    }
    lines = (f"{name}={value}" for name, value in (variables | every).items())
    (config / "stack.env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    shutil.copy(CHECKOUT / "compose.yml", config)
    return config


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"passphrase": ""}, "No passphrase was given"),
        ({"passphrase": "too short\n"}, "12 characters or more"),
        ({"STACK_BACKUPS": "backups"}, "STACK_BACKUPS must be an absolute path"),
        ({"STACK_BACKUPS": "/mnt/$disk"}, "STACK_BACKUPS cannot hold"),
        ({"STACK_API_PORT": "0.0.0.0:8765"}, "STACK_API_PORT must be a number"),
        ({"STACK_PROVIDER": "gemini"}, "STACK_PROVIDER must be"),
        ({"STACK_PROVIDER_URL": "http://127.0.0.1:11434/v1"}, "that address is itself"),
        ({"STACK_VOLUME": "/run"}, "no folder on an unlocked LUKS, ZFS or gocryptfs volume"),
        ({"STACK_VOLUME": "/not/mounted"}, "no folder on an unlocked LUKS, ZFS or gocryptfs volume"),
    ],
)
def test_a_wrong_choice_is_named_before_anything_is_made(fresh, given, complaint):
    assert complaint in bootstrap(fresh, **given)
    assert sorted(path.name for path in fresh.home.iterdir()) == [".docker", "memvault"]


def test_a_wrong_call_shows_the_usage(fresh):
    assert "--restore BACKUP_FOLDER" in bootstrap(fresh, "--restore", "/somewhere", expect=2)
    assert "No stack is set up" in script(fresh, "status", expect=1).stderr


def test_a_second_bootstrap_keeps_the_secrets_and_needs_the_passphrase(fresh):
    def secrets():
        return {path.name: path.read_text() for path in (fresh.volume / "secrets").iterdir()}

    assert "Building the image" in bootstrap(fresh)
    before = secrets()
    assert len(set(before.values())) == len(before) > 4
    fresh.run("fusermount3", "-u", fresh.volume)

    assert "passphrase is wrong" in bootstrap(fresh, passphrase=PASSPHRASE.strip())
    assert "Building the image" in bootstrap(fresh, passphrase=f"\ufeff{PASSPHRASE}\r\n")
    assert secrets() == before


def test_an_owners_own_volume_is_opened_and_closed_by_their_programs(fresh):
    cipher, plain = fresh.home / "cipher", fresh.home / "my disk"
    fresh.run("mkdir", cipher, plain)
    fresh.run("gocryptfs", "-init", "-scryptn", "10", cipher, input=PASSPHRASE)
    config = save_variables(fresh, STACK_VOLUME=plain)
    assert "put a program that does in" in script(fresh, "unlock", expect=1).stderr
    commands = {"unlock": f'gocryptfs -allow_other "{cipher}" "{plain}"', "lock": f'fusermount3 -u "{plain}"'}
    for name, command in commands.items():
        (config / name).write_text(f"#!/bin/sh\nexec {command} >/dev/null 2>&1\n")
        (config / name).chmod(0o755)
    fresh.run(config / "unlock", input=PASSPHRASE)

    assert "Building the image" in bootstrap(fresh)
    script(fresh, "lock")
    assert json.loads(script(fresh, "status").stdout)["locked"]
    for command in (["token", "me"], ["scrub"], ["up"], ["restore", "/a", "/b"]):
        assert "The volume is locked" in script(fresh, *command, expect=1).stderr
    assert "unlock failed" in script(fresh, "unlock", input="another passphrase", expect=1).stderr
    script(fresh, "unlock", input=PASSPHRASE, expect=1)  # It has no image to start.
    assert not json.loads(script(fresh, "status").stdout)["locked"]


@pytest.mark.parametrize(("provider", "callers"), [("", []), ("codex", ["api", "hindsight", "worker"])])
def test_only_those_who_call_a_provider_have_a_way_out(fresh, provider, callers):
    save_variables(fresh, STACK_VOLUME=fresh.volume, STACK_PROVIDER=provider)
    stack = json.loads(script(fresh, "compose", "config", "--format=json").stdout)
    open_networks = {
        name for name, network in stack["networks"].items() if not {"internal", "driver_opts"} & set(network)
    }
    services = stack["services"].items()
    assert sorted(name for name, each in services if open_networks & set(each["networks"])) == callers


def test_systemd_accepts_the_unit_for_unattended_unlocking(fresh):
    save_variables(fresh, STACK_VOLUME=fresh.volume)
    fresh.run("install", "-D", fresh.checkout / "deploy/memvault-stack", ".local/bin/memvault-stack")
    unit = fresh.home / "memvault.service"
    unit.write_text(script(fresh, "unattended", "/keys/100% secret").stdout)

    assert unit.name not in run("systemd-analyze", "verify", unit).stderr
    assert "StandardInput=file:/keys/100%% secret\n" in unit.read_text()
    assert 'RequiresMountsFor="/keys/100%% secret" ' in unit.read_text()
