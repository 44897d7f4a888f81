"""Where a fact's values lie on one axis of time, in percent of its width."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from memvault.domain.memory_view import MemoryView

MARGIN = 2
SPAN_MIN = timedelta(minutes=1)
BAR_MIN = 0.6


@dataclass(frozen=True)
class Row:
    memory: MemoryView
    start: float
    width: float
    learned: float


@dataclass(frozen=True)
class Timeline:
    rows: list[Row]
    first: datetime
    last: datetime


def draw_timeline(values: Sequence[MemoryView], now: datetime) -> Timeline:
    moments = [at for each in values for at in (each.valid_from, each.valid_to, each.recorded_at) if at]
    first, last = min(moments, default=now), max((*moments, now))

    def place(moment: datetime) -> float:
        return round(MARGIN + (100 - 2 * MARGIN) * ((moment - first) / max(last - first, SPAN_MIN)), 2)

    def row(memory: MemoryView) -> Row:
        start, end = place(memory.valid_from), place(memory.valid_to) if memory.valid_to else 100
        return Row(memory, start, round(max(end - start, BAR_MIN), 2), place(memory.recorded_at))

    return Timeline(list(map(row, values)), first, last)
