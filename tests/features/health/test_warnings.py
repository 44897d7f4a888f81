import json
import subprocess
import sys
from pathlib import Path

import pytest

from memvault import Vault
from memvault.cli.serving import sign_in_link
from memvault.core.vault import registry
from memvault.core.vault.provider import hold_off
from memvault.core.vault.registry import Feature, HealthCheck, Shown
from memvault.domain.clock import system_clock
from memvault.domain.job import ATTEMPTS_MAX, JobKind, Priority
from memvault.features.backups.schedule import BackupSchedule
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.models.providers.base import LoginExpired
from memvault.store.jobs import EVERY_JOB
from tests.support.servers import running_server
from tests.support.vaults import opened, warned_of

pytestmark = pytest.mark.usefixtures("loaded_models")


def capture(vault, clock, session):
    event = {"id": "e", "kind": "start", "session": session, "agent": "codex", "time": clock.now.isoformat()}
    vault.capture([event | {"workspace": vault.workspace}])
    vault.run_jobs()


def test_changes_are_overdue_only_once_they_have_gone_a_week_without_a_backup(open_vault, clock, tmp_path):
    vault = open_vault()
    clock.advance(days=30)
    vault.remember("The quokka sleeps.")
    assert vault.status().warnings == ()
    clock.advance(days=8)
    assert vault.status().warnings == (
        "The changes of the last 8 days are in no backup. Run `memvault backup create DIR`.",
    )
    vault.create_backup(tmp_path / "backups")
    clock.advance(days=30)
    assert warned_of(vault) == []


def test_a_schedule_that_has_stopped_is_noticed_after_two_rounds(open_vault, clock, tmp_path):
    vault = open_vault()
    BackupSchedule(vault.settings, tmp_path / "backups", clock).round()
    clock.advance(hours=12)
    assert warned_of(vault) == []
    clock.advance(hours=2)
    assert warned_of(vault) == ["backup_overdue"]


def test_jobs_are_stalled_when_none_is_taken_up_and_not_when_there_are_many(open_vault, clock):
    vault = open_vault()
    vault.remember("The quokka sleeps.")
    store = opened(vault).store
    for _ in range(2):
        store.jobs.schedule(JobKind.EMBED, "ws", [store.ledger.head().position], Priority.BACKLOG)
    assert warned_of(vault) == []
    clock.advance(minutes=20)
    assert warned_of(vault) == ["stalled_jobs"]
    lease = vault.settings.workers.lease
    store.jobs.finish(store.jobs.lease(EVERY_JOB, lease))
    assert warned_of(vault) == []
    for _ in range(ATTEMPTS_MAX):
        store.jobs.fail(store.jobs.lease(EVERY_JOB, lease), "it broke")
        clock.advance(minutes=2)
    assert warned_of(vault) == ["dead_jobs"]


def test_an_expired_login_says_how_to_renew_it(open_vault, monkeypatch):
    monkeypatch.setenv("MEMVAULT_PROVIDER__KIND", "codex")
    vault = open_vault()
    hold_off(opened(vault), LoginExpired("Codex does not accept the login. Run `codex login`."))
    assert "Run `codex login`" in vault.status().warnings[0]


@pytest.mark.parametrize(("days", "expected"), [("7", ["silent_capture"]), ("0", [])])
def test_a_starting_session_does_not_hide_the_silence_before_it(
    open_vault, clock, monkeypatch, days, expected
):
    monkeypatch.setenv("MEMVAULT_WARNINGS__SILENT_DAYS", days)
    monkeypatch.setenv("MEMVAULT_BACKUPS__OVERDUE_DAYS", "0")
    vault = open_vault()
    capture(vault, clock, "old")
    clock.advance(days=8)
    vault.run_jobs()
    assert warned_of(vault) == expected
    capture(vault, clock, "new")
    assert warned_of(vault) == []
    assert len(vault.session_context("new", agent="codex", occasion="start").warnings) == len(expected)


def test_a_warning_reaches_status_the_page_metrics_and_the_owner_at_a_session_start(
    home, tmp_path, monkeypatch, clock
):
    monkeypatch.setenv("MEMVAULT_WARNINGS__FREE_MIB", str(2**40))
    clock.now = system_clock()  # Or the page's cookie would have expired.
    low = "The disk of the vault has only"
    with (
        running_server(tmp_path / "server", clock=clock) as server,
        Vault(url=server.url, token=server.token) as vault,
    ):
        assert low in vault.status().warnings[0]
        assert 'memvault_warning{topic="low_disk"} 1.0' in server.http.get("/metrics").text
        server.http.get(sign_in_link(vault, server.url, None))
        assert low in server.http.get("/manage").text
        save_connection(
            str(home), AgentsConnection(server.url, vault.create_token("a", agent=True).token, "laptop")
        )
        payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"})
        hook = [Path(sys.executable).with_name("memvault-hook"), "codex"]
        reply = json.loads(subprocess.run(hook, input=payload, capture_output=True, text=True).stdout)
        assert low in reply.pop("systemMessage")
        assert low not in json.dumps(reply)
        vault.pull_backup(tmp_path / "copy")
        clock.advance(days=4)
        assert "The newest copy off the server is 4 days old." in vault.status().warnings[0]


def test_a_capability_adds_a_check_and_each_report_shows_only_its_own(vault, monkeypatch):
    class Kitchen(Feature):
        def health_checks(self):
            yield HealthCheck(
                "oven", Shown.AS_WARNING | Shown.BY_DOCTOR, lambda _: ["It is on."], topic="hot"
            )
            yield HealthCheck("tap", Shown.BY_DOCTOR, lambda _: [], lambda _: "shut")
            yield HealthCheck("milk", Shown.AS_REMINDER, lambda _: ["Buy milk."])

    with_kitchen = (*registry.features(), Kitchen())
    monkeypatch.setattr(registry, "features", lambda: with_kitchen)
    status, checks = vault.status(), {each.name: (each.ok, each.detail) for each in vault.doctor().checks}
    assert (status.warnings, status.reminders, warned_of(vault)) == (("It is on.",), ("Buy milk.",), ["hot"])
    assert (checks.pop("oven"), checks.pop("tap")) == ((False, "It is on."), (True, "shut"))
    assert " ".join(checks) == "ledger damage permissions disk readers embedder provider jobs session model"
