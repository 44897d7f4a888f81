"""What the stack's scripts decide by themselves. tests/stack runs them against Docker."""

import json
import os
import shutil
import subprocess

import pytest
import yaml

from tests.stack.downloads import compose_plugin
from tests.support.folders import REPOSITORY
from tests.support.needs import lacking

DOCKER = """#!/bin/sh
echo "$*" >>"$HOME/calls"
case "$*" in
  "ps "*--quiet*) echo api ;;
  exec*) exit "${STATUS:-0}" ;;
  info*) echo "[name=seccomp,profile=builtin $SECURITY]" ;;
  "compose pull --help") echo "${PULL_FLAGS---policy string}" ;;
esac
"""


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def deploy(tmp_path):
    """Runs a script of deploy/ with a `docker` that only takes notes."""
    write_program(tmp_path / "bin/docker", DOCKER)
    (tmp_path / "volume/secrets").mkdir(parents=True)
    (tmp_path / ".config/memvault-stack").mkdir(parents=True)
    (tmp_path / ".config/memvault-stack/stack.env").write_text(f"STACK_VOLUME={tmp_path}/volume\n")

    def run(script, *arguments, **variables):
        environment = {"HOME": str(tmp_path), "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"} | variables
        command = [REPOSITORY / "deploy" / script, *arguments]
        return subprocess.run(command, env=environment, input="", capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("verb", "status", "restarts"), [("login", 0, True), ("login", 1, False), ("usage", 0, False)]
)
def test_hindsight_starts_again_after_a_login(deploy, tmp_path, verb, status, restarts):
    done = deploy("memvault-stack", "memvault", "provider", verb, STATUS=str(status))
    assert (done.returncode, "restart hindsight" in (tmp_path / "calls").read_text()) == (status, restarts)


def test_up_asks_for_a_codex_login_until_there_is_one(deploy, tmp_path):
    assert "provider login" in deploy("memvault-stack", "up", STACK_PROVIDER="codex").stdout
    (tmp_path / "volume/codex").mkdir()
    (tmp_path / "volume/codex/auth.json").write_text("{}")
    done = deploy("memvault-stack", "up", STACK_PROVIDER="codex")
    assert (done.returncode, "provider login" in done.stdout) == (0, False)


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"SECURITY": "name=rootless"}, "maps user ids"),
        ({"SECURITY": "name=userns"}, "maps user ids"),
        ({"PULL_FLAGS": "--quiet"}, "too old"),
        (
            {"STACK_PROVIDER": "codex", "STACK_PROVIDER_MODEL": "m", "STACK_PROVIDER_URL": "http://h.test"},
            "Set STACK_PROVIDER_URL to nothing",
        ),
    ],
)
def test_bootstrap_refuses_what_would_only_fail_later(deploy, variables, complaint):
    done = deploy("bootstrap", **variables)
    assert (done.returncode, complaint in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    ("provider", "url", "told"),
    [
        ("anthropic", "http://models.test/v1/", "anthropic http://models.test"),
        ("anthropic", "http://models.test", "anthropic http://models.test"),
        ("anthropic", "", "anthropic unset"),
        ("openai", "http://models.test/v1", "openai http://models.test/v1"),
        ("codex", "", "openai-codex unset"),
    ],
)
def test_hindsight_is_told_the_provider_in_its_own_terms(tmp_path, provider, url, told):
    *shell, script = yaml.safe_load((REPOSITORY / "compose.yml").read_text())["services"]["hindsight"][
        "command"
    ]
    for folder in ("/run/secrets/", "/logs/", "/app/"):
        script = script.replace(folder, "./")
    for secret in ("hindsight-key", "provider-key"):
        (tmp_path / secret).write_text("key")
    telling = 'echo "$HINDSIGHT_API_LLM_PROVIDER ${HINDSIGHT_API_LLM_BASE_URL-unset}" >told'
    write_program(tmp_path / "start-all.sh", f"#!/bin/sh\n{telling}\n")
    given = {"HINDSIGHT_API_LLM_PROVIDER": provider, "HINDSIGHT_API_LLM_BASE_URL": url}
    subprocess.run([*shell, script.replace("$$", "$")], cwd=tmp_path, env=os.environ | given, check=True)
    assert (tmp_path / "told").read_text() == f"{told}\n"


def with_a_way_out(provider):
    """The services that have one, as Portainer would deploy them. `None` if Compose refuses the variables."""
    if not shutil.which("micromamba"):
        lacking("micromamba, to install Compose")
    required = dict.fromkeys(("STACK_VOLUME", "STACK_BACKUPS", "STACK_MODELS"), "/x")
    variables = {**required, "STACK_USER": "1:1", "STACK_IMAGE": "x", "STACK_PROVIDER": provider}
    command = [compose_plugin(), "--file", REPOSITORY / "compose.yml", "config", "--format=json"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    if "undefined network" in done.stderr:
        return None
    stack = json.loads(done.stdout)
    ways_out = {
        name for name, each in stack["networks"].items() if not {"internal", "driver_opts"} & set(each)
    }
    return sorted(name for name, each in stack["services"].items() if ways_out & set(each["networks"]))


@pytest.mark.parametrize(
    ("providers", "services"),
    [
        (("", "none"), []),
        (("None", "NONE", "none ", '"none"', "off", "false", "0", "gemini"), None),
        (("anthropic", "codex", "openai"), ["api", "hindsight", "worker"]),
    ],
)
def test_only_the_name_of_a_provider_opens_the_way_out(providers, services):
    assert {each: with_a_way_out(each) for each in providers} == dict.fromkeys(providers, services)
