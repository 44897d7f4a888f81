"""The ledger's length at the last acknowledgement, noted beside it, so that a lost end is noticed."""

import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

from memvault.disk import replace_file
from memvault.store.database import Database


class Acknowledged:
    """The ledger's own signed head cannot tell: an earlier state of its file is signed too."""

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
