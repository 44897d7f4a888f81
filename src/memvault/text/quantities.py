"""Numbers, days and months, in one form whether written in digits, in English or in French."""

import re
from decimal import Decimal
from difflib import get_close_matches

from memvault.text.lexicon import ENGLISH_WEEKDAYS, MONTHS, WEEKDAYS
from memvault.text.prose import folded, words

_NUMBER_WORDS = """
    0 zero midnight minuit, 2 two twice both second deux deuxieme, 3 three third trois troisieme,
    4 four fourth quatre, 5 five fifth cinq, 6 six, 7 seven sept, 8 eight huit, 9 nine neuf, 10 ten dix,
    11 eleven onze, 12 twelve dozen noon douze midi, 13 thirteen treize, 14 fourteen quatorze,
    15 fifteen quinze, 16 sixteen seize, 17 seventeen, 18 eighteen, 19 nineteen, 20 twenty vingt,
    30 thirty trente, 40 forty quarante, 50 fifty cinquante, 60 sixty soixante, 70 seventy, 80 eighty,
    90 ninety, 100 hundred cent, 1000 thousand mille
"""
_IMPLIED = """
    1 a an one once first single un une premier premiere, 2 fortnight fortnightly biweekly couple pair,
    30 half demi, 50 half moitie, 15 quarter quart, 9 sept
"""
_UNITS = """
    0.001s ms milli millis millisecond milliseconde, 1s s sec second seconde, 60s min minute,
    3600s h hr hour heure, 86400s d j day jour, 604800s w wk week semaine, 2592000s month mois,
    1209600s fortnight quinzaine,
    31536000s y yr year an annee, 1e3b kb ko kib, 1e6b mb mib mo meg mega megabyte,
    1e9b gb go gib gig gigabyte, 1e12b tb tib terabyte
"""
_DIGITS = re.compile(
    r"""(?P<whole>\d{1,3}(?:[ ,]\d{3})+(?!\d)|\d+) (?:[.,](?P<fraction>\d+(?:\.\d+)*))?
        (?::00|h00)? (?:[ ]?(?P<scale>k|m|millions?)\b)?""",
    re.VERBOSE,
)
_CLOCK = re.compile(r"\b(\d\d?)(?::\d\d)? ?(pm|h|:)")


def _table(listing: str) -> dict[str, str]:
    return {word: meaning for meaning, *names in map(str.split, listing.split(",")) for word in names}


_STATED = {
    **{word: str(number) for word, number in MONTHS.items()},
    **{word: ENGLISH_WEEKDAYS[number] for word, number in WEEKDAYS.items()},
    **_table(_NUMBER_WORDS),  # Last, since "sept" is seven before it is September.
}
_ALSO_PLAIN_WORDS = {"may", "jan", "mar", "jun", "both", "second", "third", "neuf", "cent", "midi", "seize"}
_IMPLIED_BY_WORD = _table(_IMPLIED)
_UNIT_BY_WORD = _table(_UNITS)
_CARDINALS = {"one": 1, "un": 1, "une": 1, "vingts": 20} | {
    word: int(number)
    for word, number in _table(_NUMBER_WORDS).items()
    if not re.fullmatch(r"mi[dn]\w+|noon|twice|both|second|third|fourth|fifth|dozen|\w+ieme", word)
}
_MEASURE = re.compile(r"(?<![\w.:])(\d+(?:[.,]\d+)?|an?|une?|one)(?:(?<=\d)[ -]?|[ ])([a-z]+)\b")
_RUN_OF_WORDS = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+)*")
TYPO_LIKENESS_MIN = 0.9


def stated_quantities(text: str) -> frozenset[str]:
    """Those that a claim surely asserts."""
    named = (
        word.removesuffix("s") if word not in _STATED else word for word in words(text) if word != "mais"
    )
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


def in_digits(text: str) -> str:
    """With "forty-five" and "soixante-quinze" in digits. A word that need not be a number stays."""
    return _RUN_OF_WORDS.sub(lambda run: _run_in_digits(run[0]), text)


def measures(text: str) -> set[tuple[str, str]]:
    """Each duration and size: its number as written, and its amount in seconds or bytes."""
    found = set()
    for number, word in _MEASURE.findall(folded(in_digits(text))):
        if unit := _UNIT_BY_WORD.get(word) or (len(word) > 2 and _UNIT_BY_WORD.get(word.removesuffix("s"))):
            count = number.replace(",", ".") if number[0].isdigit() else "1"
            found.add((count, f"{(Decimal(count) * Decimal(unit[:-1])).normalize():f}{unit[-1]}"))
    return found


def in_the_units_of(evidence: str, claim: str) -> str:
    """The claim in digits, with "48 hours" as "2 days" where the evidence puts it so."""
    given = {
        amount: (count, found[0])
        for found in _MEASURE.finditer(in_digits(evidence).lower())
        for count, amount in measures(found[0])
    }

    def converted(found: re.Match[str]) -> str:
        others = (
            given[amount] for count, amount in measures(found[0]) if given.get(amount, (count,))[0] != count
        )
        return next((written for _, written in others), found[0])

    return _MEASURE.sub(converted, in_digits(claim))


def unsaid_quantities(claim: str, evidence: str) -> frozenset[str]:
    """Those that the evidence lacks, or gives in another unit. Two hours and 120 minutes are one."""
    given = measures(evidence)
    unsaid = set(stated_quantities(in_digits(claim)) - possible_quantities(in_digits(evidence)))
    for count, amount in measures(claim):
        if any(amount == other for _, other in given):
            unsaid.discard(count)
        elif any(count == same and amount[-1] == other[-1] for same, other in given):
            unsaid.add(count)
    return frozenset(unsaid)


def _run_in_digits(run: str) -> str:
    pieces, written, at = re.split(r"([ -])", run), [], 0
    while at < len(pieces):
        parts, end = _number_at(pieces, at)
        is_plain_word = len(parts) == 1 and (parts == [1] or folded(pieces[at]) in _ALSO_PLAIN_WORDS)
        written.append(str(_total(parts)) if parts and not is_plain_word else pieces[at])
        at = end if parts else at + 1
    return "".join(written)


def _number_at(pieces: list[str], start: int) -> tuple[list[int], int]:
    """The words of one number, and where it ends. Every other piece is a separator."""
    parts: list[int] = []
    end = start
    for at in range(start, len(pieces), 2):
        word = folded(pieces[at])
        if word == "et" and parts:
            continue
        near = get_close_matches(word, _CARDINALS, 1, TYPO_LIKENESS_MIN) if word.endswith("ty") else [word]
        part = _CARDINALS.get(near[0]) if near else None
        if part is None or (parts and not _continues(parts[-1], part)):
            break
        parts.append(part)
        end = at + 1
    return parts, end


def _continues(last: int, part: int) -> bool:
    return (
        part >= 100
        or (last >= 20 and part < last)
        or (last, part) == (4, 20)
        or (last == 10 and 6 < part < 10)
    )


def _total(parts: list[int]) -> int:
    thousands = rest = 0
    for part in parts:
        if part == 1000:
            thousands, rest = max(rest, 1) * 1000, 0
        elif part == 100:
            rest = max(rest, 1) * 100
        else:
            rest += 76 if (rest % 100, part) == (4, 20) else part  # Quatre-vingts.
    return thousands + rest


def _unscaled(number: re.Match[str]) -> str:
    whole = re.sub(r"\D", "", number["whole"]).lstrip("0") or "0"
    return f"{whole}.{number['fraction']}" if (number["fraction"] or "").strip("0") else whole


def _scaled(number: re.Match[str]) -> str:
    plain = _unscaled(number)
    if not number["scale"] or plain.count(".") > 1:
        return plain
    zeros = 3 if number["scale"] == "k" else 6
    return format(Decimal(f"{plain}e{zeros}"), "f")
