import os
from collections import Counter
from pathlib import Path

import pytest

from memvault import Vault
from memvault.domain.claim import Claim
from memvault.domain.memory import Memory, Vectors
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from tests.pressure.faults.forks import Fork
from tests.pressure.faults.operations import expect, held
from tests.support.vaults import opened, values

pytestmark = pytest.mark.xdist_group("faults")

WRITERS = 8


def write(scratch, writer, rounds, start):
    """Half of it is this writer's own, and half is what every writer sends. Returns the ids of the latter."""
    os.read(start, 1)
    shared_ids = []
    with Vault(scratch / "home") as vault:  # Which one of them must set up.
        for turn in range(rounds):
            shared_ids.append(vault.remember(f"All saw comet {turn}.", idempotency_key=f"comet {turn}").id)
            expect(vault.import_paths(scratch / f"{turn}.md").notices, ())
            about = {"workspace": "talk", "session": "s", "agent": "codex", "time": "2026-01-01T12:00:00Z"}
            event = {"kind": "tool", "tool": "shell", "text": "42 passed", **about}
            vault.capture([{"id": f"{who} {turn}", **event} for who in (writer, "all")])
            value = f"w{writer}t{turn}"
            vault.remember(f"The baton is with {value}.", subject="baton", key="holder", value=value)
            if turn % WRITERS == writer:
                mistake = vault.remember(f"Mistake {turn}.").id
                vault.create_backup(scratch / "backups")
                vault.forget(mistake, confirm=mistake)
    return shared_ids


def write_at_once(rounds):
    scratch = Path.cwd() / "writers"
    scratch.mkdir()
    for turn in range(rounds):
        (scratch / f"{turn}.md").write_text(f"Crate {turn} holds jars.")
    start, go = os.pipe()
    writers = [Fork(lambda number=number: write(scratch, number, rounds, start)) for number in range(WRITERS)]
    os.write(go, bytes(WRITERS))
    expect(len({tuple(writer.result()) for writer in writers}), 1)
    with Vault(scratch / "home") as vault:
        expect(vault.run_jobs(retry=True).notices, ())
        expect(vault.verify().damage, ())
        ledger, said = opened(vault).ledger, Counter(held(vault))
        wanted = [text for n in range(rounds) for text in (f"All saw comet {n}.", f"Crate {n} holds jars.")]
        expect(said, Counter(wanted))
        expect(len(held(vault, Claim)), WRITERS * rounds)
        expect(len(values(vault.recall("baton holder"))), 1)
        expect(len(list(ledger.everywhere(SessionEvent))), (WRITERS + 1) * rounds)
        expect(sum(entry.record.label.endswith(".md") for entry in ledger.everywhere(Source)), rounds)
        embedded = Counter(entry.subject for entry in ledger.everywhere(Vectors))
        expect(embedded, Counter({e.subject for kind in (Memory, Claim) for e in ledger.everywhere(kind)}))
        expect({each.problem for each in vault.list_backups(scratch / "backups").backups}, {None})
        return vault.status().ledger_entries


def test_eight_processes_that_write_at_once_lose_and_double_nothing(laboratory, pressure):
    rounds = pressure.size(quick=1, full=16)
    print(f"{WRITERS} writers, {rounds} rounds each: {laboratory(write_at_once, rounds)} entries")
