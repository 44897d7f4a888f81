import os
import stat

import pytest

from memvault.store import database
from tests.pressure.faults.forks import Fork
from tests.pressure.faults.operations import OPERATIONS, rehearsed
from tests.pressure.faults.power import Sync, after_a_cut
from tests.pressure.faults.recording_disk import record

pytestmark = pytest.mark.xdist_group("faults")


def cut(operation, recording, length, chance=None):
    before, log, acknowledged = recording
    operation.empty_disk()
    after_a_cut(before, log[:length], chance).write(operation.disk)
    done = [name for name, told_at in acknowledged.items() if told_at <= length]
    kept = "some unsynced changes" if chance else "nothing unsynced"
    operation.recover(done, f"a power cut at change {length} of {len(log)} that kept {kept}")


def cut_repeatedly(name, is_thorough, chance):
    """Most is at stake at an acknowledgement, and just before a sync."""
    operation = rehearsed(name)
    _, log, acknowledged = recording = record(operation)
    syncs = [index for index, change in enumerate(log) if isinstance(change, Sync)]
    if is_thorough:
        lengths = {*syncs, *acknowledged.values(), len(log)}
        cuts = [(length, luck) for length in sorted(lengths) for luck in (None, chance)]
    else:
        cuts = [(max(acknowledged.values()), None)]
        cuts += [(chance.choice(syncs), chance)] if name in ("import", "pages") else []
    for length, luck in cuts:
        cut(operation, recording, length, luck)
    return f"{name}: {len(cuts)} cuts in {len(log)} changes, of which {len(syncs)} are syncs"


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_power_cut_loses_and_doubles_nothing(laboratory, pressure, chance, name):
    print(laboratory(cut_repeatedly, name, pressure.full, chance))


def cut_without_syncs_of(what):
    operation, fsync = rehearsed("import"), os.fsync

    def carelessly():
        if what == "the database":
            database.PRAGMAS += ("synchronous = OFF",)
        is_skipped = {"files": stat.S_ISREG, "folders": stat.S_ISDIR}.get(what, lambda mode: False)
        os.fsync = lambda descriptor: is_skipped(os.fstat(descriptor).st_mode) or fsync(descriptor)
        return record(operation)

    _, _, acknowledged = recording = Fork(carelessly).result()
    cut(operation, recording, max(acknowledged.values()))


@pytest.mark.parametrize("what", ["the database", "files", "folders"])
def test_a_missing_sync_is_noticed(laboratory, what):
    with pytest.raises(AssertionError, match=r"^After a power cut"):
        laboratory(cut_without_syncs_of, what)
