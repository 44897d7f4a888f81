"""Reading a time as people and programs write it, without ever guessing or looking at the clock."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from memvault.errors import InvalidInput
from memvault.text.lexicon import ENGLISH_MONTHS, ENGLISH_WEEKDAYS, MONTHS_IN_DATES, WEEKDAYS
from memvault.text.secrets.finding import mask_secrets

WRITTEN_CHARS_MAX = 100
EARLIEST = datetime(1, 3, 1, tzinfo=UTC)
LATEST = datetime(9999, 1, 1, tzinfo=UTC)

_SINCE_EPOCH = re.compile(r"(\d{9,10})((?:\d{3}){0,3})(?:\.(\d+))?")  # Seconds, down to nanoseconds.
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)日?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_IN_ENGLISH = {
    **{word: ENGLISH_MONTHS[number] for word, number in MONTHS_IN_DATES.items()},
    **{word: ENGLISH_WEEKDAYS[number] for word, number in WEEKDAYS.items()},
    **dict.fromkeys(["le", "a", "de", "um", "uhr"], ""),
}
_ZONE_HOURS = {
    "UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "JST": 9,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,  # RFC 2822
}  # fmt: skip


def parse_time(value: str | int | float, *, day_first: bool | None = None) -> datetime:
    """An aware time in the zone it was written in, else in UTC. Raises `InvalidInput`.

    A date such as 01/02/2024 is refused unless `day_first` settles it.
    """
    written = str(value).strip()
    try:
        time = _parse(written, day_first)
    except (ValueError, ArithmeticError):
        raise _refusal(written, "is not a date") from None
    return within_calendar(time if time.tzinfo else time.replace(tzinfo=UTC))


def within_calendar(time: datetime) -> datetime:
    """Nearer to the calendar's ends, a time's day or month cannot be worked out in every zone."""
    if not EARLIEST <= time < LATEST:
        fix = "a date from 0001-03-01 to 9998-12-31, or leave it out"
        raise InvalidInput(f"{time.date()} is too near an end of the calendar. Give {fix}.")
    return time


def writes_day_first(values: Iterable[str]) -> bool | None:
    """The order of day and month that the unambiguous dates among `values` agree on, if they do."""
    dates = (date for value in values if (date := _YEAR_LAST.search(value)))
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def _parse(written: str, day_first: bool | None) -> datetime:
    if len(written) > WRITTEN_CHARS_MAX:
        raise ValueError(written)
    if epoch := _SINCE_EPOCH.fullmatch(written):
        return datetime.fromtimestamp(0, UTC) + timedelta(
            seconds=int(epoch[1]) + float(f"0.{epoch[2]}{epoch[3] or 0}")
        )
    with suppress(ValueError):
        return datetime.fromisoformat(written.upper())
    if re.fullmatch(r"[-+]?\d{5,}(?:\.\d+)?", written) and len(written) != len("YYYYMMDDhhmmss"):
        raise ValueError(written)
    return _parse_spelling(_with_iso_date(_in_english(written), written, day_first), written)


def _in_english(written: str) -> str:
    text = "".join(char for char in unicodedata.normalize("NFKD", written) if not unicodedata.combining(char))
    text = re.sub(r"(?i)\b([ap])\. ?m\b\.?", r"\1m", text)
    text = re.sub(r"[A-Za-z]+", lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), text)
    text = re.sub(r"\b1er\b", "1", text)
    text = re.sub(r"\b(\d\d?) ?h ?(\d\d)?\b", lambda clock: f"{clock[1]}:{clock[2] or '00'}", text)
    text = re.sub(r"(?<=\d) ?(?:\([A-Za-z ]{6,}\)|\[\w+/[\w/]+\])$", "", text)  # A zone's long name.
    return re.sub(r"(?:GMT|UTC) ?(?=[-+]\d)", "", text)  # dateutil would take GMT+2 as west of Greenwich.


def _with_iso_date(text: str, written: str, day_first: bool | None) -> str:
    """Settles a date in figures here, because dateutil silently swaps day and month."""
    if date := _YEAR_FIRST.search(text):
        year, month, day = map(int, date.groups())
    elif date := _YEAR_LAST.search(text):
        day, month, year = int(date[1]), int(date[3]), int(date[4])
        is_ambiguous = day != month and max(day, month) <= 12 and date[2] != "."
        if is_ambiguous and day_first is None:
            either = f"{year}-{month:02}-{day:02} or {year}-{day:02}-{month:02}"
            raise _refusal(written, "is ambiguous", either)
        if month > 12 or (is_ambiguous and not day_first):
            day, month = month, day
    else:
        return text
    iso = datetime(year, month, day, tzinfo=UTC).date().isoformat()
    return f"{text[: date.start()]} {iso} {text[date.end() :]}"


def _parse_spelling(text: str, written: str) -> datetime:
    from dateutil import parser

    # Whatever the text leaves out comes from the default, and so differs between the two.
    one, other = (
        parser.parse(text, default=default, tzinfos=lambda name, offset: _zone(name, offset, written))
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 8, tzinfo=UTC))
    )
    if one != other or f"{one.year:04}" not in text:
        raise _refusal(written, "needs a day, a month and a four-digit year")
    return one


def _zone(name: str | None, offset_seconds: int | None, written: str) -> timezone:
    if offset_seconds is not None:
        return timezone(timedelta(seconds=offset_seconds))
    if name and name not in _ZONE_HOURS:
        raise _refusal(written, "has an unknown time zone", "2024-03-15T09:30:00+01:00")
    return timezone(timedelta(hours=_ZONE_HOURS[name or "UTC"]))


def _refusal(written: str, fault: str, fix: str = "2024-03-15 or 2024-03-15T09:30:00Z") -> InvalidInput:
    shown = mask_secrets(written)[:WRITTEN_CHARS_MAX]
    return InvalidInput(f"{shown!r} {fault}. Write it like {fix}.")
