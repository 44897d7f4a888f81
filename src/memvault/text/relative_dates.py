"""Dates that need an anchor, in English and French: "yesterday", "vendredi dernier", "15 March"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from memvault.errors import InvalidInput
from memvault.text.dates import parse_time, within_calendar
from memvault.text.lexicon import MONTHS, WEEKDAYS, numbered
from memvault.text.prose import folded

YEARLESS_DAYS_MAX = 122
"""A date without a year means the one within four months of the anchor. Further off, it could be either."""

_COUNTS = numbered(
    "a/an/one/un/une two/deux three/trois four/quatre five/cinq six seven/sept eight/huit nine/neuf ten/dix "
    "eleven/onze twelve/douze thirteen/treize fourteen/quatorze fifteen/quinze",
    start=1,
)
_DAY, _WEEK, _MONTH, _YEAR = range(4)
_UNITS = numbered("day/jour week/semaine month/mois year/an/annee")
_DIRECTIONS = numbered(
    "last/dernier/derniere/passe/passee this/ce/cet/cette next/prochain/prochaine", start=-1
)
_NAMED_DAYS = {
    **dict.fromkeys(("day before yesterday", "avant hier"), -2),
    **dict.fromkeys(("yesterday", "last night", "hier"), -1),
    **dict.fromkeys(("today", "now", "tonight", "this morning", "this afternoon", "this evening"), 0),
    **dict.fromkeys(("aujourd'hui", "maintenant", "ce matin", "cet apres midi", "ce soir"), 0),
    **dict.fromkeys(("tomorrow", "demain"), 1),
    **dict.fromkeys(("day after tomorrow", "apres demain"), 2),
}

_PARTS = {
    "named": "|".join(_NAMED_DAYS),
    "weekday": "|".join(WEEKDAYS),
    "month": "|".join(MONTHS),
    "count": "|".join([r"\d{1,4}", *_COUNTS]),
    "unit": "|".join(_UNITS),
    "before": "last|this|next|ce|cet|cette",
    "after": "dernier|derniere|passe|passee|prochain|prochaine",
    "day": r"\d\d?",
    "year": r"[12]\d{3}",
}
_LEAD_IN = (
    "(?:on|in|since|from|as of|until|by|the|le|la|en|depuis|des|a partir d[eu]|jusqu'(?:au|a|en)) |[ld]'"
)
# Words next to a date that make it a span, a guess, or relative to something other than the anchor.
_BLURRED_BEFORE = re.compile(
    r"\b(?:the|my|our|your|his|her|its|their|before|after|until|till|by|than|about|around|over|almost|nearly"
    r"|half|or|to|and|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred"
    r"|avant|apres|environ|jusqu'a|ou) $|\d[ ./]$"
)
_BLURRED_AFTER = re.compile(r"'s\b| (?:of|or|ou|de|d|par|que|qu|et demie?)\b")


def resolve_time(words: str, anchor: datetime) -> datetime:
    """The start of the day or period that `words` name, in the anchor's zone. Raises `InvalidInput`."""
    phrase = _plain(words).strip(" .")
    for pattern, rule in _RELATIVE + _PARTIAL:
        if match := re.fullmatch(f"(?:{_LEAD_IN})*{pattern.pattern}", phrase):
            try:
                return within_calendar(_start_of(rule(match, anchor.date()), anchor))
            except (ValueError, OverflowError):
                raise InvalidInput(f"{phrase!r} names no single date. Write it like 2024-03-15.") from None
    if figures := re.fullmatch(rf"(?i)(?:{_LEAD_IN})*([-/.\d]{{8,10}})", words.strip()):
        # A bare date is a day where its writer lives, while `parse_time` takes it as a day in UTC.
        parsed = parse_time(figures[1])
        return parsed if figures[1].isdigit() else _start_of(parsed.date(), anchor)
    return parse_time(words)


def past_time_in(text: str, anchor: datetime) -> datetime | None:
    """When a sentence happened, if it holds exactly one relative date and that is plainly past."""
    sentence = _plain(text)
    found = [(match, rule) for pattern, rule in _RELATIVE for match in pattern.finditer(sentence)]
    if len(found) != 1:
        return None
    match, rule = found[0]
    if _BLURRED_BEFORE.search(sentence[: match.start()]) or _BLURRED_AFTER.match(sentence, match.end()):
        return None
    parts = match.groupdict()
    if parts.get("before") not in (None, "last"):  # "This week" began in the past, and is not over.
        return None
    with suppress(ValueError, OverflowError, InvalidInput):
        if (day := rule(match, anchor.date())) < anchor.date():
            return within_calendar(_start_of(day, anchor))
    return None


def stated_interval(
    valid_from: str | None, valid_to: str | None, said_at: datetime, default_start: datetime
) -> tuple[datetime, datetime | None]:
    """Relative words count from `said_at`, in its zone."""
    start = _resolve("valid_from", valid_from, said_at) or default_start
    end = _resolve("valid_to", valid_to, said_at)
    if end is not None and end <= start:
        raise InvalidInput(f"valid_to: {end.isoformat()} is not after the start, {start.isoformat()}.")
    return start, end


def _resolve(field: str, words: str | None, said_at: datetime) -> datetime | None:
    try:
        return None if words is None else resolve_time(words, said_at)
    except InvalidInput as error:
        raise InvalidInput(f"{field}: {error}") from None


def if_said_in(text: str, words: str | None) -> str | None:
    """A date decides what supersedes, and no verifier sees it. So a model may only point at one."""
    return words if words and words.casefold() in text.casefold() else None


def _plain(text: str) -> str:
    return re.sub(r"[-,\s]+", " ", folded(text))


def _start_of(day: date, anchor: datetime) -> datetime:
    return datetime.combine(day, time.min, anchor.tzinfo)


def _named_day(match: re.Match[str], today: date) -> date:
    return today + timedelta(days=_NAMED_DAYS[match["named"]])


def _weekday(match: re.Match[str], today: date) -> date:
    """Last and next are the nearest such day other than today; "this" is the one in today's week."""
    ahead = WEEKDAYS[match["weekday"]] - today.weekday()
    if direction := _direction(match):
        ahead = direction * ((direction * ahead) % 7 or 7)
    return today + timedelta(days=ahead)


def _period(match: re.Match[str], today: date) -> date:
    unit = _UNITS[match["unit"]]
    if unit == _DAY and _direction(match):
        raise ValueError("The last or next day of what?")
    day = _shifted(today, unit, _direction(match))
    return day - timedelta(days=day.weekday()) if unit == _WEEK else day


def _ago(match: re.Match[str], today: date) -> date:
    return _shifted(today, _UNITS[match["unit"]], -_count(match))


def _ahead(match: re.Match[str], today: date) -> date:
    return _shifted(today, _UNITS[match["unit"]], _count(match))


def _calendar_date(match: re.Match[str], today: date) -> date:
    parts = match.groupdict()
    month, day = MONTHS.get(parts.get("month", ""), 1), int(parts.get("day", 1))
    if year := parts.get("year"):
        return date(int(year), month, day)
    for nearby_year in (today.year - 1, today.year, today.year + 1):
        with suppress(ValueError):  # Only some years have a 29 February.
            if abs((date(nearby_year, month, day) - today).days) <= YEARLESS_DAYS_MAX:
                return date(nearby_year, month, day)
    raise ValueError("Which year?")


def _shifted(today: date, unit: int, count: int) -> date:
    """Months and years are too coarse to name a day, so they give their first."""
    if unit == _YEAR:
        return date(today.year + count, 1, 1)
    if unit == _MONTH:
        years, month = divmod(today.month - 1 + count, 12)
        return date(today.year + years, month + 1, 1)
    return today + timedelta(days=count * (7 if unit == _WEEK else 1))


def _direction(match: re.Match[str]) -> int:
    parts = match.groupdict()
    return _DIRECTIONS[parts.get("before") or parts["after"]]


def _count(match: re.Match[str]) -> int:
    return _COUNTS.get(match["count"]) or int(match["count"])


_Rule = Callable[[re.Match[str], date], date]


def _compiled(rules: dict[str, _Rule]) -> list[tuple[re.Pattern[str], _Rule]]:
    groups = {name: f"(?P<{name}>{options})" for name, options in _PARTS.items()}
    return [(re.compile(rf"\b{form.format_map(groups)}\b"), rule) for form, rule in rules.items()]


_RELATIVE = _compiled(
    {
        "(?:the )?{named}(?: (?:morning|afternoon|evening|night|matin|apres midi|soir))?": _named_day,
        "{before} {weekday}": _weekday,
        "{weekday} {after}": _weekday,
        "{before} {unit}(?: ci)?": _period,
        "{unit} {after}": _period,
        "{count} {unit}s? ago": _ago,
        "il y a {count} {unit}s?": _ago,
        "(?:in|dans) {count} {unit}s?": _ahead,
    }
)
_PARTIAL = _compiled(
    {
        "{day}(?:st|nd|rd|th|er)? (?:of )?{month}(?:[.]? {year})?": _calendar_date,
        "{month}[.]? {day}(?:st|nd|rd|th)?(?: {year})?": _calendar_date,
        "{month}(?:[.]? {year})?": _calendar_date,
        "{year}": _calendar_date,
    }
)
