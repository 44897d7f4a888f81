"""Whether a text speaks of time, and which day, month or year a question names. English and French."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from memvault.text.lexicon import MONTHS, WEEKDAYS
from memvault.text.phrases import Phrases

_AMBIGUOUS = ("may", "mar", "mars", "march", "sept", "sep", "jan", "dec", "aug", "mai")
"""Alone, each is as likely another word, or a name."""
_DAY = r"\d\d?(?:st|nd|rd|th|er)?\b"
_YEAR = r"(?:19|20)\d\d\b"
_ISO_DATE = re.compile(rf"\b({_YEAR})-(\d\d)(?:-(\d\d))?\b")
_WRITTEN_DATE = re.compile(
    rf"\b(?P<lead>(?:in|en|during|early|late|mid|of)[ -])?(?:(?P<before>{_DAY}) (?:of )?)?"
    rf"(?P<month>{'|'.join(MONTHS)})\b\.?(?: (?P<after>{_DAY}))?(?:,? ?(?:of )?(?P<year>{_YEAR}))?"
)
_YEAR_ALONE = re.compile(rf"\b(?:in|en|during|of) ({_YEAR})")
_TIME_WORDS = Phrases(rf"""
    yesterday | today | tonight | tomorrow | ago | recently | {_YEAR} | {"|".join(WEEKDAYS)}
  | {"|".join(month for month in MONTHS if month not in _AMBIGUOUS)} | (?:march|may) \d+
  | (?:last|next|this|past) (?:\w+ )?(?:night|morning|week|weekend|month|year|summer|winter|spring
      |fall|autumn)
  | days | weeks | months | years | \d\d?(?::\d\d| ?[ap]m| ?h)
  | hier | aujourd'hui | demain | recemment | jours | semaines? | mois | ans | annees?
""")
_OPENS_WITH_WHEN = re.compile(r"\W*(?:\w+ )?(?:when|quand)\b")
_ASKS_WHEN = Phrases("how long | combien de temps | (?:what|which) (?:year|month|day|date|time)")
_ASKS_FOR_THE_FORMER = Phrases("at first | originally | initially | used to | au debut | a l'origine")


@dataclass(frozen=True)
class NamedPeriod:
    """A day, a month or a year."""

    year: int | None
    """Absent for one that comes every year."""
    month: int | None = None
    day: int | None = None

    def holds(self, when: date) -> bool:
        parts = (self.year, when.year), (self.month, when.month), (self.day, when.day)
        return all(named in (None, actual) for named, actual in parts)


def named_period(folded: str) -> NamedPeriod | None:
    """The first that a question names."""
    found = [
        NamedPeriod(*(int(part) if part else None for part in each)) for each in _ISO_DATE.findall(folded)
    ]
    for match in _WRITTEN_DATE.finditer(folded):
        day = re.sub(r"\D", "", match["before"] or match["after"] or "")
        if day or match["year"] or match["lead"] or match["month"] not in _AMBIGUOUS:
            year = int(match["year"]) if match["year"] else None
            found.append(NamedPeriod(year, MONTHS[match["month"]], int(day) if day else None))
    found += [NamedPeriod(int(year)) for year in _YEAR_ALONE.findall(folded)]
    return next(filter(_exists, found), None)


def mentions_time(folded: str) -> bool:
    return _TIME_WORDS.are_in(folded)


def asks_when(folded: str) -> bool:
    return bool(_OPENS_WITH_WHEN.match(folded)) or _ASKS_WHEN.are_in(folded)


def asks_for_the_former(folded: str) -> bool:
    return _ASKS_FOR_THE_FORMER.are_in(folded)


def _exists(period: NamedPeriod) -> bool:
    with suppress(ValueError):
        month, day = (1 if part is None else part for part in (period.month, period.day))
        return bool(date(period.year or 2000, month, day))  # A leap year, for 29 February.
    return False
