"""Private files that outlast a power cut: syncs, atomic writes, appends and locks.

The hook shares this, so it loads nothing slow: `pathlib` and `tempfile` would cost that a fifth of its time.

gocryptfs, the stack's volume, needs more care than other disks. It encrypts a file in blocks, and writes a
whole block to change any byte of it. A cut can thus tear bytes that were synced long before, and a torn block
answers EIO to reads and to partial writes. So an append to synced bytes begins a block of its own, and a torn
block is taken for zeros, as a write that never arrived would be on any other disk.
"""

import errno
import fcntl
import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from typing import TypeVar

DIRECTORY_MODE = 0o700
FILE_MODE = 0o600
DRAFT_PREFIX = ".draft-"

_BLOCK_BYTES = 4096
_DRAFT_ENDING_CHARS_MAX = 128
_LOCK_POLL_SECONDS = 0.005

_Path = str | os.PathLike[str]
_PathT = TypeVar("_PathT", bound=_Path)


def sync(descriptor: int) -> None:
    """Makes a file or a folder outlast a power cut. On macOS, `fsync` stops at the drive's cache."""
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        try:
            fcntl.fcntl(descriptor, full_sync)
        except OSError as error:  # Network shares and some other file systems lack it.
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL):
                raise
        else:
            return
    os.fsync(descriptor)


def sync_directory(path: _Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def make_private_directory(path: _PathT) -> _PathT:
    if not os.path.isdir(path):
        parent = make_private_directory(_parent(path))
        os.makedirs(path, DIRECTORY_MODE, exist_ok=True)
        if is_on_gocryptfs(path):
            os.sync()  # No narrower sync reaches the hidden file without which gocryptfs cannot read it.
        sync_directory(parent)
    return path


def private(path: _Path, flags: int) -> int:
    """An opener for `open`. What it creates, only the owner can read."""
    return os.open(path, flags, FILE_MODE)


def _parent(path: _Path) -> str:
    return os.path.dirname(os.fspath(path).rstrip("/") or "/") or "."


@contextmanager
def draft_in(folder: _Path, name: str = "") -> Iterator[BufferedWriter]:
    """A new file to fill and then rename. If it is not renamed, it is removed.

    Its own name ends in as much of `name` as surely fits, so that what a kill leaves can be told apart.
    """
    ending = name.encode("ascii", "ignore").decode()[:_DRAFT_ENDING_CHARS_MAX]
    path = os.path.join(make_private_directory(folder), f"{DRAFT_PREFIX}{os.urandom(8).hex()}.{ending}.tmp")
    try:
        with open(path, "xb", opener=private) as draft:
            yield draft
    finally:
        with suppress(FileNotFoundError):
            os.unlink(path)


def read_if_present(path: _Path) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def remove_if_present(path: _Path) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def names_in(folder: _Path) -> list[str]:
    """Sorted. A folder that does not exist has none."""
    try:
        return sorted(os.listdir(folder))
    except FileNotFoundError:
        return []


def remove_drafts(folder: _Path) -> None:
    """Those that killed writers left. The folder may hold the owner's files too."""
    with suppress(FileNotFoundError):
        for name in os.listdir(folder):
            if name.startswith(DRAFT_PREFIX):
                with suppress(FileNotFoundError):
                    os.unlink(os.path.join(folder, name))


def replace_file(path: _Path, content: bytes, *, durable: bool = True) -> None:
    """No reader sees a part of it. Unless it is `durable`, a power cut may undo it or leave it torn."""
    with _drafted(path, content, durable=durable) as draft:
        os.replace(draft, path)
    if durable:
        sync_directory(_parent(path))


def replace_file_untorn(path: _Path, content: bytes) -> None:
    """With one sync, not two: a power cut may undo it, but leaves no part of a file."""
    with _drafted(path, content, durable=True) as draft:
        os.replace(draft, path)


def create_file_once(path: _Path, content: bytes) -> None:
    """Of several processes that race to create `path`, one wins and the rest leave it as it is."""
    with _drafted(path, content, durable=True) as draft:
        try:
            os.link(draft, path)
        except OSError:  # Another writer won, or this file system has no hard links.
            if not os.path.lexists(path):
                os.replace(draft, path)
    sync_directory(_parent(path))


@contextmanager
def _drafted(path: _Path, content: bytes, *, durable: bool) -> Iterator[str]:
    with draft_in(_parent(path), os.path.basename(path)) as draft:
        draft.write(content)
        draft.flush()
        if durable or is_on_gocryptfs(draft.fileno()):  # There, a torn file could not even be read.
            sync(draft.fileno())
        draft.close()
        yield draft.name


def take_lock(
    path: _Path, *, shared: bool = False, wait_seconds: float | None = None, busy: Exception | None = None
) -> int:
    """Locks a folder, or a file that it makes, until the descriptor is closed or the process ends.

    If it is not free within `wait_seconds`, this raises `busy`, or else `BlockingIOError`.
    """
    if os.path.isdir(path):
        descriptor = os.open(path, os.O_RDONLY)
    else:
        make_private_directory(_parent(path))
        descriptor = private(path, os.O_CREAT | os.O_RDWR)
    how = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait_seconds is None else fcntl.LOCK_NB)
    deadline = time.monotonic() + (wait_seconds or 0)
    try:
        while True:
            try:
                fcntl.flock(descriptor, how)
            except BlockingIOError as error:
                if time.monotonic() >= deadline:
                    raise busy or error from None
                time.sleep(_LOCK_POLL_SECONDS)
            else:
                return descriptor
    except BaseException:
        os.close(descriptor)
        raise


@contextmanager
def held_lock(
    path: _Path, *, shared: bool = False, wait_seconds: float | None = None, busy: Exception | None = None
) -> Iterator[None]:
    """`take_lock`, for the length of a block."""
    descriptor = take_lock(path, shared=shared, wait_seconds=wait_seconds, busy=busy)
    try:
        yield
    finally:
        os.close(descriptor)


def append_lines(descriptor: int, lines: bytes, *, durable: bool = True) -> None:
    """All or, on an error, none. Blank lines may follow. The file must be locked, and readable too."""
    is_in_blocks = is_on_gocryptfs(descriptor)
    if is_in_blocks:
        clear_torn_blocks(descriptor, block_starts(descriptor)[-1:])
    size = os.lseek(descriptor, 0, os.SEEK_END)
    if is_in_blocks and durable:
        lines += _filling(size + len(lines))
    try:
        while lines:
            lines = lines[os.write(descriptor, lines) :]
        if durable:
            sync(descriptor)
    except OSError:
        os.ftruncate(descriptor, size)
        raise


def padded(folder: _Path, lines: bytes) -> bytes:
    """As the whole of a file in that folder, to which `append_lines` will add."""
    return lines + _filling(len(lines)) if is_on_gocryptfs(folder) else lines


def _filling(size: int) -> bytes:
    return b"\n" * (-size % _BLOCK_BYTES)


def read_appended(path: _Path) -> bytes:
    """What `append_lines` wrote, less any block that a power cut tore. Nothing, if there is no such file."""
    try:
        with open(path, "rb") as stream:
            try:
                return stream.read()
            except OSError as error:
                if error.errno != errno.EIO or not is_on_gocryptfs(path):
                    raise
            starts = block_starts(stream.fileno())
            return b"".join(_read_block(stream.fileno(), start) or b"\0" for start in starts)
    except FileNotFoundError:
        return b""


def file_sha256(path: _Path) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_on_gocryptfs(file: int | _Path) -> bool:
    """Whether this file, folder or descriptor is on gocryptfs."""
    try:
        with open("/proc/self/mountinfo", "rb") as stream:
            devices = {mount.split()[2] for mount in stream if b" - fuse.gocryptfs " in mount}
    except OSError:  # Not Linux.
        return False
    device = os.stat(file).st_dev
    return b"%d:%d" % (os.major(device), os.minor(device)) in devices


def block_starts(descriptor: int) -> range:
    return range(0, os.fstat(descriptor).st_size, _BLOCK_BYTES)


def _read_block(descriptor: int, start: int) -> bytes | None:
    """`None` if it is torn."""
    try:
        return os.pread(descriptor, _BLOCK_BYTES, start)
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        return None


def clear_torn_blocks(descriptor: int, starts: Iterable[int]) -> None:
    """Overwrites those of these blocks that are torn. Call while nobody else writes to the file."""
    torn = [start for start in starts if _read_block(descriptor, start) is None]
    try:
        for start in torn:
            os.pwrite(descriptor, bytes(_BLOCK_BYTES), start)
    except OSError as error:
        # ENOSYS is its answer when even the file's header is missing, so nothing in it was ever synced.
        if error.errno not in (errno.ENOSYS, errno.EIO) or len(torn) < len(block_starts(descriptor)):
            raise
        os.ftruncate(descriptor, 0)
