"""SQLite connections, one for each thread, and transactions over them."""

import errno
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from memvault.disk import (
    FILE_MODE,
    block_starts,
    clear_torn_blocks,
    held_lock,
    is_on_gocryptfs,
    sync,
    take_lock,
)
from memvault.errors import Damaged, Unavailable

T = TypeVar("T")

BUSY_SECONDS_MAX = 120
CHECKPOINT_MILLISECONDS_MAX = 3_000
COPY_LOG_SECONDS_MAX = 0.02
PRAGMAS = ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "temp_store = MEMORY")
_FULL_DISK = "The disk is full{place}. Free some space, and try again."


class _Connection(sqlite3.Connection):
    """Unlike its base, this can be weakly referenced."""


class Database:
    """One SQLite file, which any thread may use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        # SQLite gives its -wal and -shm files the mode of the database file. Opening one that
        # exists would drop the POSIX locks of this process's other connections.
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, FILE_MODE))
        self._address = path.absolute().as_uri()
        self._release: Callable[[], object] = lambda: None
        if is_on_gocryptfs(path):
            self._address += "?psow=0"  # SQLite then never adds to a block that holds a commit.
            self._release = weakref.finalize(self, os.close, hold_mended(path))

    def execute(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> sqlite3.Cursor:
        return self._connection().execute(sql, parameters)

    def value(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> Any:
        """The first column of the first row, or `None`."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the one write lock. Inside another write, this is part of it."""
        connection = self._connection()
        if connection.in_transaction:
            yield
            return
        connection.execute("BEGIN IMMEDIATE")
        self._read_again()
        try:
            yield
            connection.commit()
        except BaseException:
            connection.rollback()
            self._read_again()
            raise

    @contextmanager
    def one_request(self) -> Iterator[None]:
        """Has this thread keep what it reads `once`. Not for a request that itself changes any of that."""
        outer, self._local.kept = getattr(self._local, "kept", None), {}
        try:
            yield
        finally:
            self._local.kept = None if outer is None else {}

    def once(self, name: Hashable, read: Callable[[], T]) -> T:
        """For what hardly ever changes. Within `one_request`, it is read again only as a write begins."""
        kept: dict[Hashable, T] | None = getattr(self._local, "kept", None)
        if kept is None:
            return read()
        if name not in kept:
            kept[name] = read()
        return kept[name]

    def use_write_ahead_log(self) -> None:
        # This pragma ignores the busy time-out when two processes set up one vault at once.
        deadline = time.monotonic() + BUSY_SECONDS_MAX
        while True:
            try:
                self.value("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
            else:
                return

    @property
    def is_writing(self) -> bool:
        """Whether this thread holds the write lock."""
        return self._connection().in_transaction

    @property
    def changes(self) -> int:
        """How many rows this thread has written."""
        return self._connection().total_changes

    def copy_log(self) -> bool:
        """Puts what is committed into the database file itself. False if a reader holds that up."""
        deadline = time.monotonic() + COPY_LOG_SECONDS_MAX
        with suppress(sqlite3.OperationalError):  # On a full disk, it stays safe in the log.
            while True:
                is_busy, logged, copied = self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
                if not is_busy and copied == logged:
                    return True
                if time.monotonic() > deadline:
                    break
                time.sleep(0.002)
        return False

    def empty_log(self) -> bool:
        """What a write replaced stays in the log until this succeeds. A reader can hold it up."""
        self.execute(f"PRAGMA busy_timeout = {CHECKPOINT_MILLISECONDS_MAX}")
        deadline = time.monotonic() + CHECKPOINT_MILLISECONDS_MAX / 1000
        try:
            # This pragma ignores the busy time-out while another connection's checkpoint runs.
            while (is_busy := self.value("PRAGMA wal_checkpoint(TRUNCATE)")) and time.monotonic() < deadline:
                time.sleep(0.02)
            if is_busy:
                return False
        finally:
            self.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS_MAX * 1000}")
        # SQLite does not sync the truncation, so a power cut would bring the log back.
        with suppress(FileNotFoundError), self.path.with_name(f"{self.path.name}-wal").open("rb") as log:
            sync(log.fileno())
        return True

    def structural_problems(self) -> list[str]:
        return [line for (line,) in self.execute("PRAGMA integrity_check") if line != "ok"]

    def close(self) -> None:
        for connection in list(self._connections):
            connection.close()
        self._local = threading.local()
        self._release()

    def _read_again(self) -> None:
        if kept := getattr(self._local, "kept", None):
            kept.clear()

    def _connection(self) -> _Connection:
        connection: _Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(
                self._address,
                uri=True,
                timeout=BUSY_SECONDS_MAX,
                isolation_level=None,
                check_same_thread=False,
                factory=_Connection,
            )
            connection.text_factory = _text
            for pragma in PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
            self._local.connection = connection
            self._connections.add(connection)
        return connection


def hold_mended(database: Path) -> int:
    """Makes a database on gocryptfs readable after a power cut. Close the descriptor after it.

    Only the first to open the database mends it: closing one of its files would drop the POSIX locks of this
    process's connections, and another process may be writing.
    """
    with suppress(BlockingIOError), held_lock(database.parent, wait_seconds=0):
        _mend(database)
    return take_lock(database.parent, shared=True)


def _mend(database: Path) -> None:
    logs = [log for kind in ("wal", "shm", "journal") if (log := Path(f"{database}-{kind}")).exists()]
    if not logs:  # It was closed in good order, so no cut has torn it.
        return
    for log in logs:
        with suppress(FileNotFoundError), log.open("r+b") as file:
            clear_torn_blocks(file.fileno(), block_starts(file.fileno()))
    # The log has every page that was being written. But SQLite reads the first before it looks there,
    # and gocryptfs reads the last before it adds to the file.
    with database.open("r+b") as file:
        starts = block_starts(file.fileno())
        clear_torn_blocks(file.fileno(), {*starts[:1], *starts[-1:]})


def _text(cell: bytes) -> str:
    """A damaged cell must not fail the whole query."""
    return cell.decode(errors="replace")


def is_full_disk(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    # The latter calls itself a "disk I/O error".
    return getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)


@contextmanager
def explained_storage_errors() -> Iterator[None]:
    """Turn what SQLite and the disk raise into errors that a user can act on."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if is_full_disk(error):
            raise Unavailable(_FULL_DISK.format(place="")) from error
        if code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(f"The vault's database is damaged ({error}). Restore it from a backup.") from error
        if isinstance(error, sqlite3.OperationalError):
            raise Unavailable(f"The vault's database cannot be used: {error}.") from error
        raise
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        if is_full_disk(error):
            raise Unavailable(_FULL_DISK.format(place=place)) from error
        raise Unavailable(f"The vault's files cannot be used: {error.strerror}{place}.") from error
