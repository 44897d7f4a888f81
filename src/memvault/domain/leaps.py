"""Leaps of the clock, and how the ledger tells the time again after one.

An entry's stamp never decreases, so one that was written during a leap holds all later stamps in the future.
From a redating on, stamps advance slowly until the clock has caught up, and stand for the true time.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from memvault.domain.entry import Record

LEAP = timedelta(days=30)
"""A longer silence in the ledger is doubted."""
DRIFT = timedelta(hours=1)
"""A clock that is set back by less is waited for."""
SLOWDOWN = 100


class ClockCheck(Record):
    """The vault was running at this time."""

    entry_kind = "clock_check"

    confirmed: bool = False
    """The owner says that the clock is right, so all the time before has really passed."""


class Redating(Record):
    """The entries stamped between `after` and `resumes` were written by a clock that ran ahead."""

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
