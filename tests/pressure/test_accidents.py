"""Random histories of ordinary work and ordinary accidents, against a model of what must be recalled."""

import os
import random
import shutil
import time
from functools import cache

import pytest

from tests.pressure.household import Household
from tests.support.memory_disk import tmp_path  # noqa: F401

ONE_HISTORY = os.environ.get("PRESSURE_HISTORY")
CHUNKS = 8
STEPS = 6
WORK = (
    "write",
    "write_restricted",
    "edit",
    "edit",
    "remember",
    "import_notes",
    "write_pages",
    "back_up",
    "back_up",
)
DECISIONS = ("restrict", "forget_line", "forget_file", "revoke_line", "revoke_file", "revoke_token")
ACCIDENTS = (
    "use_a_copy",
    "restore",
    "restore",
    "lose_the_home",
    "move_to_another_disk",
    "leap",
    "unmount_folder",
    "unmount_drive",
    "rename",
    "rename",
    "flip_a_bit",
)


def prepare(directory):
    household = Household(directory / "household", random.Random(0))
    household.begin()
    return household


def live_through(prepared, seed):
    chance = random.Random(seed)
    # A history keeps to a few kinds of step, so that these meet often and in every order.
    accidents = chance.sample(ACCIDENTS, 2)
    kinds = (*chance.sample(WORK, 2), *chance.sample(DECISIONS, 2), *accidents)
    names = [*chance.choices(kinds, k=STEPS - 1), chance.choice(accidents)]
    household = prepared.again(chance)
    try:
        for name in (*names, "check"):
            household.steps.append(name)
            getattr(household, name)()
    except (Exception, pytest.fail.Exception) as error:
        error.add_note("\n  ".join((f"Repeat with PRESSURE_HISTORY={seed}. Its steps:", *household.steps)))
        raise
    finally:
        household.vault.close()
        shutil.rmtree(household.directory)


@pytest.mark.parametrize("chunk", range(1 if ONE_HISTORY else CHUNKS))
def test_no_accident_loses_revives_or_leaks(chunk, pressure, chance, embedder, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(embedder, "embed_query", cache(embedder.embed_query))  # The questions are few.
    count = pressure.size(quick=3, full=250)
    seeds = [int(ONE_HISTORY)] if ONE_HISTORY else [chance.getrandbits(32) for _ in range(count)]
    began, prepared = time.process_time(), prepare(tmp_path)
    for seed in seeds:
        live_through(prepared, seed)
    print(f"{len(seeds)} histories of {STEPS} steps in {time.process_time() - began:.0f} s of CPU")
