"""Instants, in whole microseconds since 1970, and how the ledger tells the time after a leap.

An entry's stamp never decreases, so one that was written during a leap holds all later stamps in the future.
From a redating on, stamps advance slowly until the clock has caught up, and stand for the true time.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memvault.domain.entry import Record

Clock = Callable[[], datetime]

TICK = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NEVER = 2**63 - 1

LEAP = timedelta(days=30)
"""A longer silence in the ledger is doubted."""
DRIFT = timedelta(hours=1)
"""A clock that is set back by less is waited for."""
SLOWDOWN = 100


def system_clock() -> datetime:
    return datetime.now(UTC)


class SteadyClock:
    """A clock for waits that are kept in memory. When it is set back, it goes on from where it was."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._last = EPOCH
        self.ahead = timedelta()

    def __call__(self) -> datetime:
        with self._lock:
            now = self._clock()
            self.ahead = max(self.ahead, self._last - now)
            self._last = now + self.ahead
            return self._last


_EARLIEST, _LATEST = ((datetime(year, 1, 2, tzinfo=UTC) - EPOCH) // TICK for year in (1, 9999))


def to_micros(moment: datetime | None) -> int:
    """`None` is the end of an interval that is still open."""
    return NEVER if moment is None else (moment - EPOCH) // TICK


def from_micros(micros: int) -> datetime:
    """A damaged number can lie outside the calendar."""
    return EPOCH + min(max(micros, _EARLIEST), _LATEST) * TICK


class ClockCheck(Record):
    """A note that the vault was running at this time."""

    entry_kind = "clock_check"

    confirmed: bool = False
    """The owner says that the clock is right, so all the time before has really passed."""


class Redating(Record):
    """A note that the entries between `after` and `resumes` were stamped by a clock that ran ahead."""

    entry_kind = "redating"

    after: int
    resumes: int
    at: int
    """The true time at `resumes`. All three are in microseconds."""


@dataclass(frozen=True)
class Calendar:
    """Turns stamps into times and back. Both ways keep the order, and with no redating change nothing."""

    redatings: tuple[Redating, ...] = ()

    def time_of(self, stamp: int) -> int:
        for each in reversed(self.redatings):
            if stamp > each.after:
                return min(stamp, each.at + max(0, stamp - each.resumes) * SLOWDOWN)
        return stamp

    def stamp_of(self, time: int) -> int:
        limits = []
        for each in reversed(self.redatings):
            if time >= each.at:
                time = max(time, each.resumes + (time - each.at) // SLOWDOWN)
                break
            limits.append(each.after)
        return min((time, *limits))


class Silence(NamedTuple):
    """A stretch in which the vault wrote nothing. It was not used, or the clock leapt."""

    start: datetime
    end: datetime

    @property
    def length(self) -> timedelta:
        return self.end - self.start


def witnessed(start: datetime, end: datetime, silences: Iterable[Silence]) -> timedelta:
    return end - start - sum((each.length for each in silences if each.start >= start), timedelta())
