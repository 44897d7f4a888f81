import os
import stat

import pytest

from memvault.hook.spool import WAITING, Segments
from memvault.store import database
from tests.pressure.faults.forks import Fork
from tests.pressure.faults.operations import OPERATIONS, rehearsed
from tests.pressure.faults.power import Disk, Sync, after_a_cut
from tests.pressure.faults.recording_disk import record
from tests.pressure.faults.volumes import Bare, Gocryptfs, GocryptfsWithFolderIVs

pytestmark = pytest.mark.xdist_group("faults")


def cut(volume, recording, length, chance=None):
    before, log, acknowledged = recording
    volume.lay(after_a_cut(before, log[:length], chance))
    done = [name for name, told_at in acknowledged.items() if told_at <= length]
    kept = "some unsynced changes" if chance else "nothing unsynced"
    fault = f"a power cut at change {length} of {len(log)} that kept {kept}"
    volume.run(lambda: volume.operation.recover(done, fault))


def cut_repeatedly(name, kind, is_thorough, chance):
    """Most is at stake at an acknowledgement, and just before a sync."""
    volume = kind(rehearsed(name))
    _, log, acknowledged = recording = record(volume)
    syncs = [index for index, change in enumerate(log) if isinstance(change, Sync)]
    if is_thorough:
        lengths = {*syncs, *acknowledged.values(), len(log)}
        cuts = [(length, luck) for length in sorted(lengths) for luck in (None, chance)]
    else:
        cuts = [(max(acknowledged.values()), None)]
        cuts += [(chance.choice(syncs), chance)] if name in ("import", "pages") else []
    for length, luck in cuts:
        cut(volume, recording, length, luck)
    return f"{name}: {len(cuts)} cuts in {len(log)} changes, of which {len(syncs)} are syncs"


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_power_cut_loses_and_doubles_nothing(laboratory, pressure, chance, name):
    print(laboratory(cut_repeatedly, name, Bare, pressure.full, chance))


def test_nor_does_it_on_the_volume_of_the_stack(laboratory, pressure, chance):
    for name in OPERATIONS if pressure.full else ["import", "capture"]:
        print(laboratory(cut_repeatedly, name, Gocryptfs, pressure.full, chance))


def cut_at_acknowledgements(name):
    volume = GocryptfsWithFolderIVs(rehearsed(name))
    _, _, acknowledged = recording = record(volume)
    for length in acknowledged.values():
        cut(volume, recording, length)


def test_a_new_folder_outlasts_it_where_gocryptfs_hides_a_file_in_each(laboratory, pressure):
    for name in OPERATIONS if pressure.full else ["import"]:
        laboratory(cut_at_acknowledgements, name)


def cut_back_to_the_synced_length():
    """The second appends reach the disk, but the files' new lengths do not."""
    volume = Gocryptfs(rehearsed("capture"))
    volume.before()
    path, spool = volume.operation.disk / "notes.db", Segments(str(volume.operation.disk))

    def append_twice():
        notes = database.Database(path)
        notes.use_write_ahead_log()
        notes.execute("CREATE TABLE notes AS SELECT 'first'")
        spool.append([b"first"])
        lengths = {each: each.stat().st_size for each in volume.disk.rglob("*") if each.is_file()}
        notes.execute("INSERT INTO notes VALUES ('second')")
        spool.append([b"second"])
        return lengths, Disk.read(volume.disk)

    def append_again():
        notes = database.Database(path)
        notes.execute("INSERT INTO notes VALUES ('third')")
        spool.append([b"third"])
        return notes.execute("SELECT * FROM notes").fetchall(), spool.read(*spool.names(WAITING))

    lengths, disk = volume.run(append_twice)
    volume.lay(disk)
    for file, length in lengths.items():
        os.truncate(file, length)
    return volume.run(append_again)


def test_an_append_that_is_cut_off_takes_no_earlier_one_with_it(laboratory):
    assert laboratory(cut_back_to_the_synced_length) == ([("first",), ("third",)], [b"first", b"third"])


def cut_without_syncs_of(what):
    volume, fsync = Bare(rehearsed("import")), os.fsync

    def carelessly():
        if what == "the database":
            database.PRAGMAS += ("synchronous = OFF",)
        is_skipped = {"files": stat.S_ISREG, "folders": stat.S_ISDIR}.get(what, lambda mode: False)
        os.fsync = lambda descriptor: is_skipped(os.fstat(descriptor).st_mode) or fsync(descriptor)
        return record(volume)

    _, _, acknowledged = recording = Fork(carelessly).result()
    cut(volume, recording, max(acknowledged.values()))


@pytest.mark.parametrize("what", ["the database", "files", "folders"])
def test_a_missing_sync_is_noticed(laboratory, what):
    with pytest.raises(AssertionError, match=r"^After a power cut"):
        laboratory(cut_without_syncs_of, what)
