"""A `tmp_path` in memory, for folders of tests that are not about the disk.

A write syncs several times, and on a disk each sync takes milliseconds. `tests/store`, `tests/cli` and
`tests/pressure` stay on the disk.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

MEMORY = Path("/dev/shm")
FREE_BYTES_MIN = 2 * 2**30


def _is_usable():
    """A container's is small, and runs no scripts."""
    return (
        os.access(MEMORY, os.W_OK)
        and shutil.disk_usage(MEMORY).free >= FREE_BYTES_MIN
        and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    )


@pytest.fixture
def tmp_path(tmp_path):
    if not _is_usable():
        yield tmp_path
        return
    with TemporaryDirectory(prefix="memvault-test-", dir=MEMORY, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
