"""Which language a text is in, as CLD3 tells it. Code, names and a few short words have none."""

import re
from itertools import groupby
from string import ascii_letters

from gcld3 import NNetLanguageIdentifier

SAMPLE_CHARS = 600
PROSE_SHARE_MIN = 0.33
"""Of a text's bytes, those in words without a capital. Less is code, a table or a list of names."""
SAMPLE_BYTES_MIN = 15
UNACCENTED_BYTES_MIN = 32
"""With no accent or other script to go by, CLD3 takes a short English sentence for almost any language."""
SURE_MIN = 0.98
LIKELY_MIN = 0.7
"""From where CLD3 itself calls an answer reliable."""

_WORD = re.compile(
    r"""[\u0900-\u1dff\u3040-\ud7af]+  # Scripts with no spaces, or with signs that are not letters.
      | (?<![^\s"«“(¿¡*]) [^\W\d_]+ (?:['’-][^\W\d_]+)* (?=[.,;:!?"»”)*]*(?:\s|$))""",
    re.VERBOSE,
)
_identifier = NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000)


def is_in_another_language(text: str) -> bool:
    """Than English, beyond doubt: a false alarm costs a large download."""
    return _language(text, accented_min=SURE_MIN) not in (None, "en")


def is_english_or_french(text: str) -> bool:
    """What tells no language passes. A false alarm costs only caution, so a likely one may count."""
    return _language(text, accented_min=LIKELY_MIN) in (None, "en", "fr")


def _language(text: str, *, accented_min: float) -> str | None:
    """Its code, such as `pl`. In another alphabet CLD3 may waver between two, but neither is English."""
    is_cut = len(text) > SAMPLE_CHARS  # Half an English word looks foreign.
    sample = _prose(text[:SAMPLE_CHARS].rstrip(ascii_letters) if is_cut else text)
    if len(sample.encode()) < (UNACCENTED_BYTES_MIN if sample.isascii() else SAMPLE_BYTES_MIN):
        return None
    found = _identifier.FindLanguage(sample)
    is_latin = 2 * len(sample.encode()) < 3 * len(sample)  # Other letters take two bytes or more.
    probability_min = SURE_MIN if sample.isascii() else accented_min
    is_told = found.probability >= probability_min and not found.language.endswith("-Latn")
    return str(found.language) if is_told or not is_latin else None


def _prose(text: str) -> str:
    """Each of its words once, without paths, identifiers and names of several words."""
    words = _WORD.findall(text)
    common = sum(len(word.encode()) + 1 for word in words if not word[0].isupper())
    if common < PROSE_SHARE_MIN * len(" ".join(text.split()).encode(errors="replace")):
        return ""
    runs = ((is_capital, list(run)) for is_capital, run in groupby(words[1:], lambda word: word[0].isupper()))
    kept = (word for is_capital, run in runs if not is_capital or len(run) == 1 for word in run)
    return " ".join(dict.fromkeys([*words[:1], *kept]))
