"""Numbers, days and months, in one form whether written in digits, in English or in French."""

import re
from decimal import Decimal

from memvault.domain.prose import folded, words

_NUMBER_WORDS = """
    0 zero midnight minuit, 2 two twice both second deux deuxieme, 3 three third trois troisieme,
    4 four fourth quatre, 5 five fifth cinq, 6 six, 7 seven sept, 8 eight huit, 9 nine neuf, 10 ten dix,
    11 eleven onze, 12 twelve dozen noon douze midi, 13 thirteen treize, 14 fourteen quatorze,
    15 fifteen quinze, 16 sixteen seize, 17 seventeen, 18 eighteen, 19 nineteen, 20 twenty vingt,
    30 thirty trente, 40 forty quarante, 50 fifty cinquante, 60 sixty soixante, 70 seventy, 80 eighty,
    90 ninety, 100 hundred cent, 1000 thousand mille
"""
_MONTHS = """
    1 january jan janvier, 2 february feb fevrier, 3 march mars, 4 april apr avril, 5 may mai, 6 june juin,
    7 july juillet, 8 august aug aout, 9 september sep septembre, 10 october oct octobre,
    11 november nov novembre, 12 december dec decembre
"""
_WEEKDAYS = """
    monday monday lundi, tuesday tuesday mardi, wednesday wednesday mercredi, thursday thursday jeudi,
    friday friday vendredi, saturday saturday samedi, sunday sunday dimanche
"""
_IMPLIED = """
    1 a an one once first single un une premier premiere, 2 fortnight fortnightly biweekly couple pair,
    30 half demi, 50 half moitie, 15 quarter quart, 9 sept
"""
_DIGITS = re.compile(
    r"""(?P<whole>\d{1,3}(?:[ ,]\d{3})+(?!\d)|\d+) (?:[.,](?P<fraction>\d+(?:\.\d+)*))?
        (?::00|h00)? (?:[ ]?(?P<scale>k|m|millions?)\b)?""",
    re.VERBOSE,
)
_CLOCK = re.compile(r"\b(\d\d?)(?::\d\d)? ?(pm|h|:)")


def _table(listing: str) -> dict[str, str]:
    return {word: meaning for meaning, *names in map(str.split, listing.split(",")) for word in names}


_STATED = _table(_NUMBER_WORDS) | _table(_MONTHS) | _table(_WEEKDAYS)
_ALSO_PLAIN_WORDS = frozenset({"may", "both", "second", "neuf", "cent", "midi", "jan", "seize"})
_IMPLIED_BY_WORD = _table(_IMPLIED)


def stated_quantities(text: str) -> frozenset[str]:
    """Those that a claim surely asserts."""
    named = (word.removesuffix("s") if word not in _STATED else word for word in words(text))
    spelt = {_STATED[word] for word in named if word in _STATED and word not in _ALSO_PLAIN_WORDS}
    return frozenset(spelt | {_scaled(number) for number in _DIGITS.finditer(folded(text))})


def possible_quantities(text: str) -> frozenset[str]:
    """Every reading that evidence allows, so that 3 pm supports 15:00, and "half an hour" 30 minutes."""
    plain, found = folded(text), words(text)
    spelt = {table[word] for word in found for table in (_STATED, _IMPLIED_BY_WORD) if word in table}
    unscaled = {_unscaled(number) for number in _DIGITS.finditer(plain)}
    afternoons = (int(hour) for hour, mark in _CLOCK.findall(plain) if mark == "pm" or int(hour) > 12)
    hours = {str((hour + 12) % 24) for hour in afternoons}
    return stated_quantities(text) | spelt | unscaled | hours


def _unscaled(number: re.Match[str]) -> str:
    whole = re.sub(r"\D", "", number["whole"]).lstrip("0") or "0"
    return f"{whole}.{number['fraction']}" if (number["fraction"] or "").strip("0") else whole


def _scaled(number: re.Match[str]) -> str:
    plain = _unscaled(number)
    if not number["scale"] or plain.count(".") > 1:
        return plain
    zeros = 3 if number["scale"] == "k" else 6
    return format(Decimal(f"{plain}e{zeros}"), "f")
