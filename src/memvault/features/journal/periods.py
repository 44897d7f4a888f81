"""Calendar periods, and the rules that roll what happened in one up into cited lines."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from memvault.domain.journal import Heading, Line, Section

DAY = timedelta(days=1)

_COUNTED = (Heading.FILES, Heading.ERRORS, Heading.GAPS, Heading.IMPORTS)
_OFFSET = re.compile(r"([+-])([01]\d|2[0-3]):?([0-5]\d)")


class Span(StrEnum):
    """The length of a period."""

    DAY = "day"
    WEEK = "week"
    """From Monday."""
    MONTH = "month"


@dataclass(frozen=True)
class Period:
    """One day, week or month, in one zone."""

    span: Span
    first_day: date
    zone: tzinfo

    @classmethod
    def around(cls, day: date, span: Span, zone: tzinfo) -> "Period":
        days_gone = {Span.DAY: 0, Span.WEEK: day.weekday(), Span.MONTH: day.day - 1}[span]
        return cls(span, day - days_gone * DAY, zone)

    @classmethod
    def at(cls, moment: datetime, span: Span, zone: tzinfo) -> "Period":
        return cls.around(moment.astimezone(zone).date(), span, zone)

    @property
    def last_day(self) -> date:
        days_max = {Span.DAY: 1, Span.WEEK: 7, Span.MONTH: 31}[self.span]
        return Period.around(self.first_day + days_max * DAY, self.span, self.zone).first_day - DAY

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first_day, time(), self.zone).astimezone(UTC)

    @property
    def end(self) -> datetime:
        return datetime.combine(self.last_day + DAY, time(), self.zone).astimezone(UTC)

    @property
    def previous(self) -> "Period":
        return Period.around(self.first_day - DAY, self.span, self.zone)


def zone_named(name: str) -> tzinfo:
    if name == "UTC":  # Known even to a machine without a zone database.
        return UTC
    if offset := _OFFSET.fullmatch(name):
        sign, hours, minutes = offset.groups()
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("must be a zone such as Europe/Paris, or an offset such as +02:00") from None


def machine_zone() -> str:
    """By name where it has one, since today's offset is wrong for the other half of the year."""
    name = (os.environ.get("TZ") or os.path.realpath("/etc/localtime")).rpartition("zoneinfo/")[2].lstrip(":")
    with suppress(ValueError):
        zone_named(name)
        return name
    return f"{datetime.now().astimezone():%z}"


@dataclass(frozen=True)
class JournalItem:
    """One thing that happened, under its heading."""

    heading: Heading
    time: datetime
    text: str
    cites: tuple[str, ...]
    about: str
    """Those about one thing share a line."""


def roll_up(items: Iterable[JournalItem], period: Period, lines_max: int) -> tuple[Section, ...]:
    start, end = period.start, period.end
    within = (each for each in items if start <= each.time < end)
    groups: defaultdict[Heading, defaultdict[str, list[JournalItem]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(within, key=lambda each: each.time):
        groups[each.heading][each.about].append(each)
    return tuple(
        Section(heading=heading, lines=tuple(lines[-lines_max:]), left_out=max(0, len(lines) - lines_max))
        for heading in Heading
        if (lines := [_line(group) for group in groups[heading].values()])
    )


def _line(group: Sequence[JournalItem]) -> Line:
    first = group[0]
    times = f" ({len(group)} times)" if len(group) > 1 and first.heading in _COUNTED else ""
    return Line(text=first.text + times, cites=first.cites)


def cited_in(sections: Sequence[Section]) -> tuple[str, ...]:
    lines = (line for section in sections for line in section.lines)
    return tuple(dict.fromkeys(cited for line in lines for cited in line.cites))


def digest_of(sections: Sequence[Section]) -> str:
    return hashlib.sha256(json.dumps([section.model_dump() for section in sections]).encode()).hexdigest()
