import json
import logging
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest
import yaml
from prometheus_client import generate_latest

from memvault import Vault
from memvault.core.vault.registry import Shown, health_checks
from memvault.core.vault.settings import load_settings
from memvault.errors import InvalidInput, NotFound
from memvault.transport.logs import JsonLines, configure_logging
from memvault.transport.monitoring import new_registry
from memvault_worker.worker import Worker
from tests.support.cli import Cli
from tests.support.folders import REPOSITORY
from tests.support.promtool import promtool
from tests.support.servers import eventually, free_port, probe, running_server

MONITORING = REPOSITORY / "deploy" / "monitoring"
(GROUP,) = yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"]
PANELS = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]


def check(*arguments, given=None):
    done = subprocess.run(
        [promtool(), *arguments], input=given, cwd=MONITORING, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_promtool_accepts_the_rules_and_every_alert_has_a_passing_test():
    check("check", "config", "prometheus.yml")
    check("test", "rules", "alerts.test.yml")
    cases = yaml.safe_load((MONITORING / "alerts.test.yml").read_text())["tests"]
    fired = {each["alertname"] for case in cases for each in case["alert_rule_test"] if "exp_alerts" in each}
    assert fired == {rule["alert"] for rule in GROUP["rules"]}


def test_promtool_accepts_every_query_of_the_dashboard(tmp_path):
    rules = [
        {"record": f"q{n}", "expr": each.replace("$__rate_interval", "5m")} for n, each in enumerate(QUERIES)
    ]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    check("check", "rules", tmp_path / "rules.yml")


def test_every_warning_has_an_alert():
    alerted = set(re.findall(r'topic="(\w+)"', " ".join(rule["expr"] for rule in GROUP["rules"])))
    topics = {each.topic for each in health_checks(Shown.AS_WARNING)}
    assert alerted == topics - {"dead_jobs"}  # That one goes by `memvault_jobs`, to name the kind.


def test_every_metric_that_is_shown_or_alerted_on_is_served(loaded_models, cli, tmp_path):
    backup_port, web_port, home = free_port(), free_port(), tmp_path / "server"
    web = Cli(tmp_path, (sys.executable, "-m", "memvault_web"))
    with ExitStack() as services, running_server(home) as server:
        schedule = ("backup", "schedule", tmp_path / "backups", "--port", str(backup_port))
        services.enter_context(cli.started(*schedule, env={"MEMVAULT_HOME": str(home)}))
        services.enter_context(web.started("--port", str(web_port), env={"MEMVAULT_URL": server.url}))
        with Vault(url=server.url, token=server.token) as vault:
            vault.remember("Bo lives in Oslo.", subject="Bo", key="city", value="Oslo")
            registry = new_registry()
            Worker("idle", load_settings(), vault.backend, registry)
        eventually(lambda: 'of="trial_restore"' in server.http.get("/metrics").text)
        assert eventually(lambda: probe(web_port, "/ready")).status_code == 200
        api = server.http.get("/metrics").text
        served = [api, *(probe(port, "/metrics").text for port in (backup_port, web_port))]
    for text in served:
        check("check", "metrics", given=text)
    assert 'memvault_admissions_total{step="admitted"} 1.0' in api
    assert 'memvault_request_seconds_count{route="/ready",status="200"} 1.0' in served[2]
    declared = set(re.findall(r"^# TYPE (\w+)", "".join(served) + generate_latest(registry).decode(), re.M))
    queries = " ".join((*QUERIES, *(rule["expr"] for rule in GROUP["rules"])))
    used = {
        re.sub("_(bucket|count)$", "", each) for each in re.findall(r"\b(?:memvault|process)_\w+", queries)
    }
    assert (len(used), used - declared) == (12, set())


def test_the_web_service_is_up_but_not_ready_without_its_api(tmp_path):
    port, web = free_port(), Cli(tmp_path, (sys.executable, "-m", "memvault_web"))
    with web.started("--port", str(port), env={"MEMVAULT_URL": f"127.0.0.1:{free_port()}"}):
        assert eventually(lambda: probe(port, "/health")).status_code == 200
        assert probe(port, "/ready").status_code == 503


def test_a_json_log_line_is_one_line_and_quotes_no_exception(monkeypatch):
    error = ValueError("private words")
    record = logging.LogRecord("memvault", logging.ERROR, "", 0, "It\nfailed.", (), (ValueError, error, None))
    line = JsonLines().format(record)
    assert ("\n" in line, json.loads(line)["message"], json.loads(line)["error"]) == (
        False,
        "It\nfailed.",
        "ValueError",
    )
    monkeypatch.setenv("MEMVAULT_LOG_FORMAT", "xml")
    with pytest.raises(InvalidInput, match="text or json"):
        configure_logging()


def test_projections_are_listed_and_resynced(vault, cli):
    vault.remember("The quokka sleeps.")
    assert [each.name for each in vault.list_projections().projections] == [
        "search",
        "pages",
        "graph",
        "hindsight",
    ]
    assert cli.json("projection", "resync", "search")["state"] == "current"
    with pytest.raises(NotFound, match="search, pages"):
        vault.resync("serach")
