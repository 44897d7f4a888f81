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
