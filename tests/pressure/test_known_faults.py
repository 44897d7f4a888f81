"""Faults that users of memory products often meet, where they span several parts or need size to show."""

import logging
import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from memvault import Vault
from memvault.client.contact import drain_spool
from memvault.hook.connection import AgentsConnection, save_connection
from tests.hook.test_hook import HOOK, hook, payload, spooled
from tests.support.forensics import recoverable_text
from tests.support.servers import PATIENCE_SECONDS
from tests.support.vaults import opened, texts

REBUILD_KILLED_WHILE_SAVING = """
import os, signal, sys
from memvault import Vault

def kill_before_a_segment_is_in_place(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".segment"):
        os.kill(os.getpid(), signal.SIGKILL)

with Vault() as vault:
    sys.addaudithook(kill_before_a_segment_is_in_place)
    vault.rebuild()
"""


def test_broken_front_matter_is_named_and_every_body_is_recalled(vault, notes):
    notes.write("draft.md", "---\ntitle: *Draft*\n---\nOtters swim upstream.")
    notes.write("open.md", "---\ntitle: Open\n\nBees swarm in May.")
    notes.write("sound.md", "Apples keep for months.")
    warned = [file.label for file in vault.import_paths(notes).files if file.preview.warnings]
    assert warned == ["notes/draft.md", "notes/open.md"]
    for body in ("Otters swim upstream.", "Bees swarm in May.", "Apples keep for months."):
        assert texts(vault.recall(body.split()[0]))[0] == body


def test_unrelated_notes_about_one_subject_both_stay_current(vault):
    facts = ("The API team owns billing", "The API team reviews search")
    for fact in facts:
        vault.remember(fact)
    found = {(each.text, each.status, each.seems_to_update) for each in vault.recall("API team").results}
    assert found == {(fact, "fresh", None) for fact in facts}


def test_a_secret_captured_offline_is_in_no_log_index_or_backup(vault, home, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    hook(
        "UserPromptSubmit", prompt="We decided that quokkas run export DB_PASSWORD=canary-71 first. \0\ud800"
    )
    drain_spool(home, vault.backend)
    vault.run_jobs()
    vault.workspace = "sessions"
    vault.create_backup(tmp_path / "backups")
    everything = recoverable_text(opened(vault).store, home, tmp_path / "backups") + caplog.text.encode()
    assert (b"quokkas" in everything, b"canary" in everything) == (True, False)
    assert "DB_PASSWORD=[secret]" in texts(vault.recall("quokkas"))[0]
    assert "canary" in vault.recall("canary", explain=True).unmentioned


def test_a_forgotten_session_stays_gone_after_a_rebuild_and_a_replayed_spool(vault, home):
    hook("UserPromptSubmit", prompt="We decided to adopt a quokka.")
    [segment] = home.glob("spool/*.waiting")
    waiting = segment.read_bytes()
    drain_spool(home, vault.backend)
    vault.run_jobs()
    vault.workspace = "sessions"
    assert vault.recall("quokka").results
    session = vault.list_sessions().sessions[0].working_set_id
    vault.forget(session, confirm=session)
    vault.rebuild()
    segment.write_bytes(waiting)
    drain_spool(home, vault.backend)
    vault.run_jobs()
    assert (segment.exists(), vault.recall("quokka").results) == (False, ())
    assert b"quokka" not in recoverable_text(opened(vault).store, home)


def test_hooks_end_and_spool_their_events_while_the_server_hangs(pressure, chance, home):
    def run_hook(number, patience_seconds):
        with subprocess.Popen([*HOOK, "codex"], stdin=subprocess.PIPE, process_group=0) as process:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(payload("Stop", last_assistant_message=str(number)), patience_seconds)
            process.kill()
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
        return process.returncode

    count = pressure.size(quick=3, full=200)
    patience = [chance.uniform(0, 1) if n % 4 == 1 else PATIENCE_SECONDS for n in range(count)]
    with socket.create_server(("127.0.0.1", 0), backlog=count) as silent, ThreadPoolExecutor(4) as pool:
        save_connection(
            str(home), AgentsConnection(f"http://127.0.0.1:{silent.getsockname()[1]}", "t", "laptop")
        )
        statuses = list(pool.map(run_hook, range(count), patience))
    kept = Counter(event.text for event in spooled(home))
    for number, status in enumerate(statuses):
        if status == -signal.SIGKILL and patience[number] < PATIENCE_SECONDS:
            assert kept[str(number)] <= 1
        else:
            assert (status, kept[str(number)]) == (0, 1)
    print(f"{count} hooks, {count - statuses.count(0)} killed, {kept.total()} events spooled")


def test_a_rebuild_that_is_killed_loses_no_row(pressure, chance, vault, notes):
    def state(of):
        answers = [of.recall(f"crate {number}", limit=1).results for number in asked]
        rows = [[(each.id, each.text, each.citations) for each in results] for results in answers]
        return of.status().workspaces[0].memories, of.checkpoint().root, rows

    count = pressure.size(quick=131, full=10_001)
    asked = [0, count - 1, *chance.sample(range(count), pressure.size(quick=2, full=50))]
    vault.import_paths(notes.write_conversation("a.jsonl", *({"text": f"Crate {n}"} for n in range(count))))
    before = state(vault)
    assert (before[0], [row[0][1] for row in before[2]]) == (count, [f"Crate {n}" for n in asked])
    killed = subprocess.run([sys.executable, "-c", REBUILD_KILLED_WHILE_SAVING], check=False)
    assert killed.returncode == -signal.SIGKILL
    with Vault() as reopened:
        assert state(reopened) == before
        assert (reopened.rebuild().memories, state(reopened), reopened.verify().ok) == (count, before, True)
    print(f"{count:,} memories")
