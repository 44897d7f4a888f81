import errno
import fcntl
import os

import pytest

from memvault import disk
from tests.support.folders import REPOSITORY

F_FULLFSYNC = 51


def test_every_sync_goes_through_one_function():
    sources = [path for folder in ("src", "services") for path in (REPOSITORY / folder).rglob("*.py")]
    calls = ("os.fsync(", "os.fdatasync(")
    assert [path.name for path in sources if any(call in path.read_text() for call in calls)] == ["disk.py"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(None, [F_FULLFSYNC]), (errno.ENOTSUP, [F_FULLFSYNC, "fsync"]), (errno.EIO, [F_FULLFSYNC, "failed"])],
)
def test_on_macos_a_sync_flushes_the_drive_where_the_file_system_can(tmp_path, monkeypatch, answer, expected):
    calls = []

    def control(descriptor, command):
        calls.append(command)
        if answer:
            raise OSError(answer, os.strerror(answer))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append("fsync"))
    try:
        disk.sync_directory(tmp_path)
    except OSError:
        calls.append("failed")
    assert calls == expected


@pytest.mark.parametrize("call", ["fcntl.flock(", "tempfile.mkstemp(", "os.link("])
def test_only_one_module_locks_and_drafts_files(call):
    sources = [path for folder in ("src", "services") for path in (REPOSITORY / folder).rglob("*.py")]
    assert {path.name for path in sources if call in path.read_text()} <= {"disk.py"}


@pytest.mark.parametrize("name", ["new/lock", "."])
def test_a_lock_is_shared_or_held_alone_until_it_is_let_go(tmp_path, name):
    path = tmp_path / name
    with disk.held_lock(path, shared=True), disk.held_lock(path, shared=True, wait_seconds=0):
        with pytest.raises(BlockingIOError):
            disk.take_lock(path, wait_seconds=0)
        with pytest.raises(TimeoutError):
            disk.take_lock(path, wait_seconds=0.01, busy=TimeoutError())
    os.close(disk.take_lock(path, wait_seconds=0))


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_the_first_to_create_a_file_wins(tmp_path, monkeypatch, has_hard_links):
    def refuse(*paths):
        raise PermissionError

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse)
    path = tmp_path / "new" / ("é" * 120)
    for content in (b"first", b"second"):
        disk.create_file_once(path, content)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"first"]
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
