"""A directory's lock. The system frees that of a process that is killed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memvault.store.files import FILE_MODE, make_private_directory


def open_lock(directory: Path) -> int:
    return os.open(make_private_directory(directory) / "lock", os.O_CREAT | os.O_RDWR, FILE_MODE)


@contextmanager
def held_lock(directory: Path) -> Iterator[None]:
    descriptor = open_lock(directory)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
