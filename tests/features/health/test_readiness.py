from datetime import timedelta

import pytest
import yaml
from typer.testing import CliRunner

from memvault import Vault
from memvault.cli.main import app
from memvault.domain.clock import system_clock
from memvault.errors import Forbidden, InvalidInput
from memvault.features.backups.recovery_key import export_recovery_key
from memvault.features.health.api import Level
from memvault.features.health.client.compose import compose_checks
from memvault.features.health.client.readiness import Readiness
from memvault.features.health.client.smoke import SMOKE_WORKSPACE
from tests.support.folders import REPOSITORY
from tests.support.servers import running_server

COMPOSE = REPOSITORY / "compose.yml"


def failed(verdict):
    return [check.name for checks in verdict.checks.values() for check in checks if not check.ok]


def test_the_shipped_compose_file_is_safe():
    assert [check.detail for check in compose_checks(COMPOSE.read_text()) if not check.ok] == []


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"ports": ["8765:8765"]}, "ports"),
        ({"ports": [8765]}, "ports"),
        ({"ports": ["${ADDRESS:-0.0.0.0}:8765:8765"]}, "ports"),
        ({"ports": [{"target": 8765, "published": "8765"}]}, "ports"),
        ({"network_mode": "host"}, "ports"),
        ({"user": "0:0"}, "privileges"),
        ({"privileged": True}, "privileges"),
        ({"cap_drop": []}, "privileges"),
        ({"volumes": ["/var/run/docker.sock:/var/run/docker.sock"]}, "privileges"),
        ({"read_only": False}, "roots"),
        ({"image": "memvault:latest"}, "images"),
        ({"image": "localhost:5000/memvault"}, "images"),
        ({"healthcheck": {"disable": True}}, "health"),
        ({"restart": "no"}, "health"),
        ({"mem_limit": None}, "limits"),
        ({"logging": {"driver": "json-file"}}, "limits"),
        ({"environment": {"MEMVAULT_TOKEN": "x"}}, "secrets"),
        ({"environment": ["BROKER=redis://:x@redis"]}, "secrets"),
    ],
)
def test_each_unsafe_setting_fails_its_own_rule(change, rule):
    compose = {
        "services": {"api": yaml.load(COMPOSE.read_text(), yaml.CSafeLoader)["services"]["api"] | change}
    }
    (check,) = (check for check in compose_checks(yaml.safe_dump(compose)) if not check.ok)
    assert (check.name, "api" in check.detail) == (f"compose {rule}", True)


@pytest.mark.parametrize("text", ["", "services: {}", "services: [a]", "services: {a: 1}"])
def test_what_is_no_compose_file_is_refused(text):
    with pytest.raises(InvalidInput, match="not a Compose file"):
        compose_checks(text)


def test_broken_yaml_is_refused_with_its_line():
    with pytest.raises(InvalidInput, match="not valid YAML at line 2"):
        compose_checks("services:\n  api: {")


def test_the_contract_names_an_exposed_secret_and_reads_a_file_however_it_was_saved(
    loaded_models, vault, home, tmp_path
):
    saved = tmp_path / "compose.yml"
    saved.write_bytes(COMPOSE.read_text().replace("\n", "\r\n").encode("utf-16"))
    verdict = Readiness(vault, saved).contract()
    assert (verdict.ok, "compose ports" in [check.name for check in verdict.checks[Level.CONTRACT]]) == (
        True,
        True,
    )
    (home / "config.toml").write_text('passphrase = "correct-horse-71"\n')
    (home / "config.toml").chmod(0o644)
    assert failed(Readiness(vault).contract()) == ["secret files"]


def test_production_needs_fresh_evidence_safeguards_and_then_approval(loaded_models, server, home, tmp_path):
    with Vault(url=server.url, token=server.token) as vault:
        judge = Readiness(vault)
        assert failed(judge.production()) == ["live run", "off-disk backup", "recovery key", "approval"]
        assert failed(judge.runtime()) == ["back up"]
        assert "failed at: back up" in judge.production().checks[Level.RUNTIME][0].detail
        assert judge.runtime(tmp_path / "backups").ok
        held = {each.name: each.memories for each in vault.status().workspaces}
        assert held == {SMOKE_WORKSPACE: 0}
        assert not any(word in (home / "readiness.json").read_text() for word in ("orchard", "/", "127."))
        with pytest.raises(Forbidden, match="off-disk backup"):  # That folder is on the vault's own disk.
            judge.approve("my notes", "ticket 1")
        vault.pull_backup(tmp_path / "copy")
        export_recovery_key(server.vault.settings, tmp_path / "key")
        assert failed(judge.production()) == ["approval"]
        with pytest.raises(InvalidInput, match="scope"):
            judge.approve(" ", "ticket 1")
        assert judge.approve("my notes", "ticket 1").ok

        tomorrow = Readiness(vault, clock=lambda: system_clock() + timedelta(hours=24))
        assert failed(tomorrow.production()) == ["live run", "approval"]
        with running_server(tmp_path / "other") as other, Vault(url=other.url, token=other.token) as stranger:
            assert "another vault" in Readiness(stranger).production().checks[Level.RUNTIME][0].detail
        assert judge.runtime().ok
        assert failed(judge.production()) == ["approval"]


def test_the_command_exits_as_its_verdict_says(loaded_models):
    def run(*arguments):
        return CliRunner().invoke(app, ["readiness", *arguments], catch_exceptions=False)

    assert (run().exit_code, run("production").exit_code) == (0, 1)
    with pytest.raises(InvalidInput, match="--acknowledge-rollback"):
        run("production", "--scope", "all", "--reference", "ticket 1")


def test_a_compose_file_that_is_not_yaml_is_refused_with_its_line():
    with pytest.raises(InvalidInput, match="not valid YAML at line 2") as raised:
        compose_checks("services:\n\tpassword: canary-71\n")
    assert "canary" not in str(raised.value)
