"""Noticing entries that are gone, which the chain alone cannot.

A table notes where each record's last version is, since a deleted entry leaves no other trace of whose it
was. A file beside the database notes how long the ledger was, since an earlier state of it is signed too.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from memvault.disk import replace_file
from memvault.store.database import Database

TABLE = "last_versions"
LOST_VERSION = f"""SELECT last.position FROM {TABLE} AS last
    WHERE (last.subject, last.kind) = (entries.subject, entries.kind) AND last.position > entries.position
    AND NOT EXISTS (SELECT 1 FROM entries AS later WHERE later.position = last.position)"""
"""In SQL, the position of an entry's last version, if that is gone."""
_KEEPING_THE_LATER = "ON CONFLICT DO UPDATE SET position = max(position, excluded.position)"
_SCHEMA = (
    f"""CREATE TABLE IF NOT EXISTS {TABLE}
        (subject TEXT, kind TEXT, position INTEGER, PRIMARY KEY (subject, kind)) WITHOUT ROWID""",
    f"""CREATE TRIGGER IF NOT EXISTS entries_are_noted AFTER INSERT ON entries
        BEGIN INSERT INTO {TABLE} VALUES (new.subject, new.kind, new.position) {_KEEPING_THE_LATER}; END""",
)

Lost = tuple[str, str, int]
"""A record's subject and kind, and the position of its last version."""


def keep_last_versions(database: Database) -> None:
    """Not by a migration, since a vault is read before it migrates."""
    if not database.value("SELECT 1 FROM sqlite_schema WHERE name = ?", (TABLE,)):
        with database.writing():
            for statement in _SCHEMA:
                database.execute(statement)
            renew_last_versions(database)


def renew_last_versions(database: Database) -> None:
    """From the entries as they are. What was known of lost ones goes."""
    with database.writing():
        database.execute(f"DELETE FROM {TABLE}")
        database.execute(
            f"INSERT INTO {TABLE} SELECT subject, kind, max(position) FROM entries GROUP BY 1, 2"
        )


def lost_versions(database: Database) -> list[Lost]:
    sql = f"SELECT * FROM {TABLE} WHERE position NOT IN (SELECT position FROM entries)"
    return database.execute(sql).fetchall()


def note_lost(database: Database, lost: Iterable[Sequence[Any]]) -> None:
    keep_last_versions(database)
    for each in lost:
        database.execute(f"INSERT INTO {TABLE} VALUES (?, ?, ?) {_KEEPING_THE_LATER}", each)


def is_lost(database: Database, subject: str, kind: str) -> bool:
    sql = f"""SELECT 1 FROM {TABLE}
        WHERE subject = ? AND kind = ? AND position NOT IN (SELECT position FROM entries)"""
    return bool(database.value(sql, (subject, kind)))


class Acknowledged:
    """The ledger's length at the last acknowledgement, by which a lost end is noticed."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._length_file = database.path.with_name("acknowledged")
        self._loss_file = database.path.with_name("lost")
        self._noted = 0

    def settle(self) -> None:
        """Call before acknowledging a write. A copy of the home then holds it even without the `-wal`."""
        if (length := self._length()) == self._noted:
            return
        with suppress(OSError):  # The write is safe in the log, and a full disk must not make it look failed.
            replace_file(self._length_file, _checked(length), durable=False)
        if self._database.copy_log():
            self._noted = length

    def look_for_loss(self) -> None:
        """Call on opening, before new entries take the places of the lost ones."""
        expected = _number_in(self._length_file)
        with suppress(sqlite3.DatabaseError):  # A damaged database must still open for `verify`.
            if (lost := expected - self._length()) > 0:
                replace_file(self._loss_file, _checked(max(lost, _number_in(self._loss_file))))
                self._length_file.unlink(missing_ok=True)

    def loss(self) -> str | None:
        """In words. It stands until the owner restores the vault, or accepts it."""
        if not (lost := _number_in(self._loss_file)):
            return None
        return (
            f"The ledger has lost its last entries ({lost:,}): its database is an older copy, or was copied "
            "without its `-wal` file. Copy the home again while nothing has it open, or restore a backup. "
            f"To go on without them, delete {self._loss_file}."
        )

    def _length(self) -> int:
        return self._database.value("SELECT max(position) FROM entries") or 0


def _checked(number: int) -> bytes:
    return b"%d %08x\n" % (number, zlib.crc32(b"%d" % number))


def _number_in(path: Path) -> int:
    """Zero if the file is missing or damaged."""
    try:
        content = path.read_bytes()
        number = int(content.partition(b" ")[0])
    except (OSError, ValueError):
        return 0
    return number if content == _checked(number) else 0
