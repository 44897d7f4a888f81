"""Syncs, locks and checksums of files. The hook shares these, so they load nothing slow."""

import errno
import fcntl
import hashlib
import os

from memvault import gocryptfs

_Path = str | os.PathLike[str]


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


def sync_new_directory(path: _Path) -> None:
    """Also the hidden file without which gocryptfs cannot read it. No narrower sync reaches that."""
    if gocryptfs.holds(path):
        os.sync()
    sync_directory(os.path.dirname(os.path.abspath(path)))  # noqa: PTH100, PTH120


def append_lines(descriptor: int, lines: bytes, *, durable: bool = True) -> None:
    """All or, on an error, none. Blank lines may follow. The file must be locked, and readable too."""
    is_in_blocks = gocryptfs.holds(descriptor)
    if is_in_blocks:
        gocryptfs.clear_torn_blocks(descriptor, gocryptfs.block_starts(descriptor)[-1:])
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
    return lines + _filling(len(lines)) if gocryptfs.holds(folder) else lines


def _filling(size: int) -> bytes:
    return b"\n" * (-size % gocryptfs.BLOCK_BYTES)


def read_appended(path: _Path) -> bytes:
    """What `append_lines` wrote, less any block that a power cut tore. Nothing, if there is no such file."""
    try:
        with open(path, "rb") as stream:  # noqa: PTH123
            try:
                return stream.read()
            except OSError as error:
                if error.errno != errno.EIO or not gocryptfs.holds(path):
                    raise
            starts = gocryptfs.block_starts(stream.fileno())
            return b"".join(gocryptfs.read_block(stream.fileno(), start) or b"\0" for start in starts)
    except FileNotFoundError:
        return b""


def try_lock(descriptor: int) -> bool:
    """Takes the exclusive lock, unless another holds it."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def file_sha256(path: _Path) -> str:
    with open(path, "rb") as stream:  # noqa: PTH123
        return hashlib.file_digest(stream, "sha256").hexdigest()
