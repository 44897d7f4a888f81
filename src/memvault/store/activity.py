"""How busy the vault has been, read from the ledger's plain columns. Nothing is unsealed."""

from datetime import datetime

from memvault.domain.clock import from_micros
from memvault.domain.entry import Record
from memvault.domain.leaps import Calendar
from memvault.store.database import Database


class Activity:
    def __init__(self, database: Database, calendar: Calendar) -> None:
        self._database = database
        self._calendar = calendar

    def subjects(self, kind: type[Record]) -> int:
        """How many there have ever been, purged ones included."""
        sql = "SELECT count(*) FROM entries WHERE kind = ? AND replaces IS NULL"
        return int(self._database.value(sql, (kind.entry_kind,)))

    def first_at(self, kind: type[Record], after: int) -> datetime | None:
        sql = "SELECT min(position) FROM entries WHERE kind = ? AND position > ?"
        return self._recorded_at(self._database.value(sql, (kind.entry_kind, after)))

    def last_at(self, kind: type[Record], not_under: str | None = None) -> datetime | None:
        sql = """SELECT max(position) FROM entries WHERE kind = :kind
            AND position NOT IN (SELECT position FROM entries WHERE parent = :parent AND kind = :kind)"""
        return self._recorded_at(self._database.value(sql, {"kind": kind.entry_kind, "parent": not_under}))

    def _recorded_at(self, position: int | None) -> datetime | None:
        micros = self._database.value("SELECT recorded_at FROM entries WHERE position = ?", (position,))
        return None if micros is None else from_micros(self._calendar.time_of(micros))
