"""Making an SQLite database on gocryptfs readable after a power cut, so that SQLite can recover it."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from memvault import gocryptfs
from memvault.disk import try_lock


def hold_mended(database: Path) -> int:
    """A descriptor to close after the last connection.

    Only the first to open the database mends it: closing one of its files would drop the POSIX locks of this
    process's connections, and another process may be writing.
    """
    descriptor = os.open(database.parent, os.O_RDONLY)
    try:
        if try_lock(descriptor):
            _mend(database)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _mend(database: Path) -> None:
    logs = [log for kind in ("wal", "shm", "journal") if (log := Path(f"{database}-{kind}")).exists()]
    if not logs:  # It was closed in good order, so no cut has torn it.
        return
    for log in logs:
        with suppress(FileNotFoundError), log.open("r+b") as file:
            gocryptfs.clear_torn_blocks(file.fileno(), gocryptfs.block_starts(file.fileno()))
    # The log has every page that was being written. But SQLite reads the first before it looks there,
    # and gocryptfs reads the last before it adds to the file.
    with database.open("r+b") as file:
        starts = gocryptfs.block_starts(file.fileno())
        gocryptfs.clear_torn_blocks(file.fileno(), {*starts[:1], *starts[-1:]})
