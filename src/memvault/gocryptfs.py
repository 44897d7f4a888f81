"""What a power cut does to files on gocryptfs, the stack's volume. The hook shares this: load nothing slow.

It encrypts a file in blocks, and writes a whole block to change any byte of it. A cut can thus tear bytes
that were synced long before, and a torn block answers EIO to reads and to partial writes. So an append to
synced bytes begins a block of its own, and a torn block is taken for zeros, as a write that never arrived
would be on any other disk.
"""

import errno
import os
from collections.abc import Iterable

BLOCK_BYTES = 4096


def holds(file: int | str | os.PathLike[str]) -> bool:
    """Whether this file, folder or descriptor is on gocryptfs."""
    try:
        with open("/proc/self/mountinfo", "rb") as stream:  # noqa: PTH123
            devices = {mount.split()[2] for mount in stream if b" - fuse.gocryptfs " in mount}
    except OSError:  # Not Linux.
        return False
    device = os.stat(file).st_dev  # noqa: PTH116
    return b"%d:%d" % (os.major(device), os.minor(device)) in devices


def block_starts(descriptor: int) -> range:
    return range(0, os.fstat(descriptor).st_size, BLOCK_BYTES)


def read_block(descriptor: int, start: int) -> bytes | None:
    """`None` if it is torn."""
    try:
        return os.pread(descriptor, BLOCK_BYTES, start)
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        return None


def clear_torn_blocks(descriptor: int, starts: Iterable[int]) -> None:
    """Overwrites those of these blocks that are torn. Call while nobody else writes to the file."""
    torn = [start for start in starts if read_block(descriptor, start) is None]
    try:
        for start in torn:
            os.pwrite(descriptor, bytes(BLOCK_BYTES), start)
    except OSError as error:
        # ENOSYS is its answer when even the file's header is missing, so nothing in it was ever synced.
        if error.errno not in (errno.ENOSYS, errno.EIO) or len(torn) < len(block_starts(descriptor)):
            raise
        os.ftruncate(descriptor, 0)
