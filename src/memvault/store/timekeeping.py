"""What the ledger's own times say about the clock, and about how busy the vault has been."""

import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta

from memvault.domain.clock import DRIFT, LEAP, ClockCheck, Silence, from_micros
from memvault.domain.entry import IdKind, Record, new_id
from memvault.store.database import Database
from memvault.store.ledger import Ledger


def note_clock(ledger: Ledger, *, confirmed: bool = False) -> None:
    with ledger.writing("clock", secrets.token_hex(16)) as write:
        write.append(new_id(IdKind.CLOCK), ClockCheck(confirmed=confirmed))


def lead(ledger: Ledger, clock: datetime) -> timedelta:
    """How far the last entry is ahead of the clock."""
    return (ledger.time_at() or clock) - clock


def doubted_silences(ledger: Ledger, longest: timedelta, now: datetime) -> list[Silence]:
    """Those of more than `longest` since the owner last confirmed the clock."""
    checks = (entry.position for entry in ledger.current(ClockCheck, None) if entry.record.confirmed)
    return list(_silences(ledger, max(checks, default=1), longest, now))


def recent_leap(ledger: Ledger, now: datetime) -> Silence | None:
    """It is shown until the owner confirms the clock, or until the clock has held for as long as a `LEAP`."""
    before = ledger.position_at(now - LEAP)
    leap = next(_silences(ledger, before, LEAP, now), None)
    checks = ledger.current(ClockCheck, None, after=before)
    return None if any(entry.record.confirmed for entry in checks) else leap


def last_before_leap(ledger: Ledger, clock: datetime) -> int | None:
    """The last entry before a leap from which the clock has come back, if that is what has happened.

    The clock then reads a time in which nothing was written, with room before it for all that was done during
    the leap. A clock that is merely wrong lands among the entries, or before them all.
    """
    position = ledger.position_at(clock + DRIFT)
    left, landed, last = ledger.time_at(position), ledger.time_at(position + 1), ledger.time_at()
    if not (left and landed and last and landed > clock + DRIFT):
        return None
    further_leaps = (each.length for each in _silences(ledger, position + 1, LEAP, last))
    spent = last - landed - sum(further_leaps, timedelta())
    return position if left + spent <= clock + DRIFT else None


def _silences(ledger: Ledger, position: int, longest: timedelta, now: datetime) -> Iterator[Silence]:
    """From this entry on, in strides of `longest`."""
    head = ledger.head().position
    while (start := ledger.time_at(position)) and position < head:
        reached = ledger.position_at(start + longest)
        if reached <= position:
            yield Silence(start, ledger.time_at(position + 1) or start)
        position = max(reached, position + 1)
    if start and now - start > longest:
        yield Silence(start, now)


class LedgerActivity:
    """When entries were written, and how many. It reads the plain columns, and unseals nothing."""

    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database = database
        self._ledger = ledger

    def subjects(self, kind: type[Record]) -> int:
        """How many there have ever been, purged ones included."""
        sql = "SELECT count(*) FROM entries WHERE kind = ? AND replaces IS NULL"
        return int(self._database.value(sql, (kind.entry_kind,)))

    def first_at(self, kind: type[Record], after: int) -> datetime | None:
        first = "SELECT min(position) FROM entries WHERE kind = :kind AND position > :after"
        return self._recorded_at(first, kind=kind.entry_kind, after=after)

    def last_at(self, kind: type[Record], not_under: str | None = None) -> datetime | None:
        last = """SELECT max(position) FROM entries WHERE kind = :kind
            AND position NOT IN (SELECT position FROM entries WHERE parent = :parent AND kind = :kind)"""
        return self._recorded_at(last, kind=kind.entry_kind, parent=not_under)

    def _recorded_at(self, position_sql: str, **values: object) -> datetime | None:
        sql = f"SELECT recorded_at FROM entries WHERE position = ({position_sql})"
        micros = self._database.value(sql, values)
        return None if micros is None else from_micros(self._ledger.calendar().time_of(micros))
