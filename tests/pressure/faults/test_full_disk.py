import os
import re
import shutil

import pytest

from memvault import Vault
from memvault.errors import Unavailable
from tests.pressure.faults.forks import Fork, enter_own_mounts, mount_tmpfs
from tests.pressure.faults.operations import OPERATIONS, rehearsed

pytestmark = pytest.mark.xdist_group("faults")

DISK_BYTES, BLOCK_BYTES = 8 * 2**20, 4096


def run_with_room(operation, blocks):
    """Whether that was enough. Either way the operation is finished once there is room again."""
    operation.reset()
    filler, done, refusal = operation.disk / "filler", [], None
    with filler.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(operation.disk).free - blocks * BLOCK_BYTES)
    try:
        for name in operation.run():
            done.append(name)
    except Unavailable as error:
        refusal = str(error)
    filler.unlink()
    fault = f"a disk with {blocks} free blocks"
    assert refusal is None or re.search("disk is full|No space left", refusal), f"On {fault}: {refusal}"
    if "jobs --retry" in (refusal or ""):
        with Vault(operation.home) as vault:
            vault.run_jobs(retry=True)
    operation.recover(done, fault)
    return refusal is None


def fill_repeatedly(name, trials, chance):
    """With no block free, and then with some share of those that it needs."""
    operation = rehearsed(name)

    def on_a_small_disk():
        enter_own_mounts()
        mount_tmpfs(operation.disk, DISK_BYTES)
        most = blocks_needed(operation) if trials else 0
        rooms = {int((stretch + chance.random()) * most / trials) for stretch in range(trials)}
        return most, [run_with_room(operation, blocks) for blocks in sorted({0, *rooms})]

    return Fork(on_a_small_disk).result()


def blocks_needed(operation):
    """The most that is in use at any sync or acknowledgement."""
    operation.reset()
    used, fsync = [shutil.disk_usage(operation.disk).used], os.fsync

    def note(*_):
        used.append(shutil.disk_usage(operation.disk).used)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: note() or fsync(descriptor))
        for _ in operation.run():
            note()
    return (max(used) - used[0]) // BLOCK_BYTES


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_full_disk_is_named_and_nothing_is_lost(laboratory, pressure, chance, name):
    trials = pressure.size(quick=int(name in ("import", "purge")), full=20)
    most, sufficed = laboratory(fill_repeatedly, name, trials, chance)
    print(
        f"{name}: {sufficed.count(False)} of {len(sufficed)} runs were refused, with 0 to {most} free blocks"
    )
    assert not all(sufficed)
