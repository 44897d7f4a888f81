"""Ten times the input takes about ten times the CPU and the memory at most, at every step of its life."""

import ctypes
import gc
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memvault import Vault
from memvault.features.conversations.api import (
    ADD_MESSAGES,
    CREATE_CONVERSATION,
    RECALL_IN_CONVERSATION,
    AddMessagesRequest,
    CreateConversationRequest,
    RecallInConversationRequest,
)
from tests.pressure.server_process import needs_proc, status_of
from tests.support.folders import Folder

pytestmark = needs_proc

TIMES = 10
RATIO_MAX = 15
"""Work that grew with the square would give 100."""
KNOWN_STEEPER = {("one_changing_fact", "write cpu_seconds"): 25}
"""Each new value arranges the fact's whole timeline again, so a part of this work is a square."""
TRIES = 3
"""Other work only ever adds to a cost, so the least of several counts."""
BATCH = 20
WORDS = ("kiln", "glaze", "harbour", "invoice", "ladder", "orchard", "pulley", "quarry", "saddle", "tunnel")


class Cost(NamedTuple):
    cpu_seconds: float
    memory_mib: float


NOISE = Cost(cpu_seconds=0.02, memory_mib=2)
"""A smaller cost counts as this."""


def batches(sentences):
    return (sentences[first : first + BATCH] for first in range(0, len(sentences), BATCH))


def many_files(vault, notes, sentences):
    for number, sentence in enumerate(sentences):
        notes.write(f"{number}.md", sentence)
    vault.import_paths(notes)


def one_long_file(vault, notes, sentences):
    vault.import_paths(notes.write("long.md", "\n\n".join(sentences)))


def one_session(vault, notes, sentences):
    event = {"workspace": vault.workspace, "session": "s1", "agent": "codex", "kind": "reply"}
    for batch in batches(sentences):
        vault.capture(
            [event | {"id": text, "text": text, "time": datetime.now(UTC).isoformat()} for text in batch]
        )


def one_conversation(vault, notes, sentences):
    vault.backend.call(CREATE_CONVERSATION, CreateConversationRequest(conversation="chat"))
    for batch in batches(sentences):
        messages = [{"text": text} for text in batch]
        vault.backend.call(ADD_MESSAGES, AddMessagesRequest(conversation="chat", messages=messages))


def many_facts(vault, notes, sentences):
    for number, text in enumerate(sentences):
        vault.remember(text, subject=f"shelf {number}", key="holds", value=f"crate {number}")


def one_changing_fact(vault, notes, sentences):
    for number, text in enumerate(sentences):
        vault.remember(text, subject="shelf", key="holds", value=f"crate {number}")


USUAL_SIZES = {
    many_files: 50,
    one_long_file: 100,
    one_session: 100,
    one_conversation: 60,
    many_facts: 30,
    one_changing_fact: 20,
}


def recall(shape, vault, query):
    if shape is one_conversation:
        request = RecallInConversationRequest(conversation="chat", query=query)
        return vault.backend.call(RECALL_IN_CONVERSATION, request)
    return vault.recall(query)


def cost_of(step):
    gc.collect()
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)  # Or the step would reuse, unseen, what was freed.
    own = Path("/proc/self")
    (own / "clear_refs").write_text("5")
    held, before = status_of(own, "VmRSS"), time.process_time()
    step()
    return Cost(time.process_time() - before, (status_of(own, "VmHWM") - held) / 1024)


def life_of(shape, size, folder, chance, measure):
    """The cost of each step, and the ledger entries that the input made."""
    sentences = [f"The {' '.join(chance.sample(WORDS, 4))} is in crate {number}." for number in range(size)]
    with Vault(folder / "home") as vault:
        steps = {
            "write": lambda: (shape(vault, Folder(folder / "notes"), sentences), vault.run_jobs()),
            "recall": lambda: [recall(shape, vault, sentence) for sentence in sentences[-2:]],
            "pages": vault.sync_pages,
            "export": lambda: vault.export(folder / "export"),
            "backup": lambda: vault.create_backup(folder / "backups"),
            "rebuild": vault.rebuild,
            "verify": vault.verify,
        }
        costs = {name: measure(step) for name, step in steps.items()}
        verified = vault.verify()
        assert verified.ok
        return costs, verified.entries


def cheapest_life_of(shape, size, folder, chance, measure):
    tries = range(1 if measure is unmeasured else TRIES)
    costs, entries = zip(
        *(life_of(shape, size, folder / str(n), chance, measure) for n in tries), strict=True
    )
    least = {step: Cost(*map(min, zip(*(each[step] for each in costs), strict=True))) for step in costs[0]}
    return least, entries[0]


def ratios_of(shape, size, folder, chance, measure):
    usual, usual_entries = cheapest_life_of(shape, size, folder / "usual", chance, measure)
    large, large_entries = cheapest_life_of(shape, size * TIMES, folder / "large", chance, measure)
    assert large_entries > usual_entries
    yield "entries", large_entries / usual_entries
    for step in usual:
        for name, small, big, noise in zip(Cost._fields, usual[step], large[step], NOISE, strict=True):
            ratio = big / max(small, noise)
            print(f"{shape.__name__} {step} {name}: {small:.2f} to {big:.2f}, {ratio:.1f} times")
            yield f"{step} {name}", ratio


def unmeasured(step):
    """In the quick slice, which counts only the entries."""
    step()
    return NOISE


def test_ten_times_the_input_costs_no_more_than_its_share(pressure, chance, loaded_models, tmp_path):
    sizes, measure = pressure.size(quick=({many_files: 1}, unmeasured), full=(USUAL_SIZES, cost_of))
    if pressure.full:
        life_of(many_facts, 2, tmp_path / "warming", chance, measure)
    too_steep = [
        f"{shape.__name__} {name}: {ratio:.0f} times"
        for shape, size in sizes.items()
        for name, ratio in ratios_of(shape, size, tmp_path / shape.__name__, chance, measure)
        if ratio > KNOWN_STEEPER.get((shape.__name__, name), RATIO_MAX)
    ]
    assert not too_steep, "\n".join(too_steep)
