"""Instants, as the ledger and the index count them: whole microseconds since 1970."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

TICK = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NEVER = 2**63 - 1


def system_clock() -> datetime:
    return datetime.now(UTC)


def to_micros(moment: datetime | None) -> int:
    """`None` is the end of an interval that is still open."""
    return NEVER if moment is None else (moment - EPOCH) // TICK


def from_micros(micros: int) -> datetime:
    return EPOCH + micros * TICK
