"""Instants, as the ledger and the index count them: whole microseconds since 1970."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

TICK = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NEVER = 2**63 - 1


def system_clock() -> datetime:
    return datetime.now(UTC)


class SteadyClock:
    """For waits that are kept in memory. When its clock is set back, it goes on from where it was."""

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
