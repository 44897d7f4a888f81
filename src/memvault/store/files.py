"""Private files that are either wholly there or not there.

A directory's lock. The system frees that of a process that is killed.
"""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memvault import gocryptfs
from memvault.disk import sync, sync_directory, sync_new_directory

DIRECTORY_MODE = 0o700
FILE_MODE = 0o600
DRAFT_PREFIX = ".draft-"


def make_private_directory(path: Path) -> Path:
    if not path.is_dir():
        make_private_directory(path.parent)
        path.mkdir(DIRECTORY_MODE, exist_ok=True)
        sync_new_directory(path)
    return path


def replace_file(path: Path, content: bytes, *, durable: bool = True) -> None:
    with _draft(path, content, durable=durable) as draft:
        draft.replace(path)
    if durable:
        sync_directory(path.parent)


def replace_file_untorn(path: Path, content: bytes) -> None:
    """With one sync, not two: a power cut may undo it, but leaves no part of a file."""
    with _draft(path, content, durable=True) as draft:
        draft.replace(path)


def create_file_once(path: Path, content: bytes) -> None:
    """Of several processes that race to create `path`, one wins and the rest leave it as it is."""
    with _draft(path, content, durable=True) as draft, suppress(FileExistsError):
        path.hardlink_to(draft)
    sync_directory(path.parent)


@contextmanager
def _draft(path: Path, content: bytes, *, durable: bool) -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(prefix=DRAFT_PREFIX, dir=make_private_directory(path.parent))
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            if durable or gocryptfs.holds(descriptor):  # There, a torn file could not even be read.
                stream.flush()
                sync(descriptor)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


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
