"""A server under a light mixed load, which forgets as much as it is told, holds no more at the end."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from memvault import Vault
from memvault.domain.agents import OUTSIDE_WORKSPACE
from memvault.domain.fields import MIB
from memvault.hook.connection import AgentsConnection, save_connection
from tests.pressure.server_process import needs_proc, server_process
from tests.support.documents import make_pdf
from tests.support.mcp import over_http
from tests.support.servers import PATIENCE_SECONDS

pytestmark = needs_proc

HOOK = [sys.executable, "-c", "from memvault.hook.main import main; main()", "codex"]
PAGES = ("/memory", "/sources", "/graph", "/sessions", "/journal", "/exceptions", "/manage", "/metrics")
WORDS = "kiln glaze harbour invoice ladder orchard pulley quarry saddle tunnel violin walnut".split()  # noqa: SIM905
ROUNDS_KEPT = 3


class Held(NamedTuple):
    memory_mib: float
    open_files: int
    threads: int
    processes: int
    files_on_disk: int


NOISE = Held(memory_mib=8, open_files=8, threads=3, processes=1, files_on_disk=12)
"""Pools grow and shrink by this much. At full size, one thing lost in each round is at least 40."""


def held_by(server):
    return Held(
        server.status("RssAnon") / 1024,
        len(server.open_files()),
        server.status("Threads"),
        len(server.descendants()),
        # Not folders: the snapshots spread over 256 of them, which stay.
        sum(len(files) for _, _, files in os.walk(server.home)),
    )


def stored_mib(server):
    sizes = []
    for database in server.home.rglob("*.db"):
        with suppress(FileNotFoundError):
            sizes.append(database.stat().st_size)
    return sum(sizes) / MIB


def floor(samples):
    """Work in hand comes and goes. A leak raises the least that is ever held."""
    return Held(*map(min, zip(*samples, strict=True)))


def grown(early, late, allowed):
    return {
        name: (before, after)
        for name, before, after, room in zip(Held._fields, early, late, allowed, strict=True)
        if after - before > room
    }


class Load:
    def __init__(self, server, owner, home, notes, chance):
        self.server, self.owner, self.notes, self.chance, self.kept = server, owner, notes, chance, []
        self.agent_token = owner.create_token("agent", agent=True).token
        save_connection(str(home), AgentsConnection(server.url, self.agent_token, "laptop"))
        server.http.post("/sign-in", data={"token": server.token})

    def round(self, number):
        sentence = f"The {' '.join(self.chance.sample(WORDS, 4))} is number {number}."
        self.kept.append(self.write(number, sentence))
        self.read(number, sentence)
        if len(self.kept) > ROUNDS_KEPT:
            for target in self.kept.pop(0):
                self.owner.forget(target, confirm=target)

    def write(self, number, sentence):
        """Returns what to forget."""
        owner, session = self.owner, f"session-{number}"
        is_pdf = number % 4 == 0
        file = self.notes.write(
            f"{number}.{'pdf' if is_pdf else 'md'}",
            make_pdf([sentence]) if is_pdf else f"# Stock\n\n{sentence}\n",
        )
        owner.import_paths(file)
        claim = owner.remember(
            f"Shelf {number} holds clay.", subject=f"shelf {number}", key="holds", value="clay"
        )
        event = {
            "workspace": owner.workspace,
            "session": session,
            "agent": "codex",
            "time": datetime.now(UTC).isoformat(),
        }
        owner.capture([event | {"id": "1", "kind": "reply", "text": f"I counted crate {number} twice."}])
        name = ("SessionStart", "UserPromptSubmit", "Stop")[number % 3]
        payload = {
            "hook_event_name": name,
            "session_id": session,
            "prompt": sentence,
            "cwd": str(self.notes.path),
        }
        subprocess.run(
            HOOK,
            input=json.dumps(payload).encode(),
            capture_output=True,
            check=True,
            timeout=PATIENCE_SECONDS,
        )
        return file.name, claim.id, owner.list_sessions(session=session).sessions[0].working_set_id

    def read(self, number, sentence):
        assert sentence in [result.text for result in self.owner.recall(sentence).results]
        with over_http(self.server, self.agent_token, f"?workspace={OUTSIDE_WORKSPACE}") as agent:
            assert sentence in agent("recall", query=sentence)
        assert self.server.http.get("/", params={"q": sentence}).is_success
        assert self.server.http.get(PAGES[number % len(PAGES)]).is_success


def test_a_soak_leaves_nothing_behind(pressure, chance, embedder, home, notes, tmp_path):
    rounds_min, seconds, round_seconds = pressure.size(quick=(4, 0, 0), full=(80, 1200, 5))
    samples, stored = [], []
    with (
        server_process(tmp_path / "server") as server,
        Vault(url=server.url, token=server.token, workspace=OUTSIDE_WORKSPACE) as owner,
    ):
        load, started = Load(server, owner, home, notes, chance), time.monotonic()
        while (number := len(samples)) < rounds_min or time.monotonic() < started + seconds:
            load.round(number)
            time.sleep(max(0, started + (number + 1) * round_seconds - time.monotonic()))
            samples.append(held_by(server))
            stored.append(stored_mib(server))
            if number % 20 == 19:
                print(
                    f"round {number + 1}: {floor(samples[-20:])}, {server.cpu_seconds():.0f} CPU s",
                    flush=True,
                )
        assert owner.verify().ok
        # The first quarter loads the models and fills the caches.
        rounds = len(samples)
        quarter = rounds // 4
        early, late = floor(samples[quarter : 2 * quarter]), floor(samples[-quarter:])
        added_mib = stored[-1] - stored[quarter]
        print(
            f"{rounds} rounds in {time.monotonic() - started:.0f} s, {added_mib:.1f} MiB stored", early, late
        )
        allowed = NOISE._replace(memory_mib=NOISE.memory_mib + added_mib)
        if not pressure.full:  # So short a run is all warming up.
            allowed = Held(memory_mib=400, open_files=40, threads=12, processes=3, files_on_disk=80)
        assert grown(early, late, allowed) == {}
