"""Whether a text is another one again, though edited, cut or added to. Names and places play no part."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from memvault.text.prose import FUNCTION_WORDS
from memvault.text.secrets.finding import MASK

MARKS_BEYOND_CHANCE = 5

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def marks_of(passages: Iterable[str]) -> frozenset[str]:
    """Each pair of neighbouring content words. An edit changes only the marks that it touches."""
    return frozenset(" ".join(pair) for passage in passages for pair in pairwise(_content_words(passage)))


def is_same_file(shared: int, one: int, other: int) -> bool:
    """By how many marks two files share, and how many each has: half of the shorter, and not by chance."""
    shorter, longer = sorted((one, other))
    is_telling = shared >= MARKS_BEYOND_CHANCE or 4 * shared >= longer or shared == shorter > 1
    return shared > 0 and 2 * shared >= shorter and is_telling


def holds_passage(shared: int, passage: int) -> bool:
    """Whether a file that shares so many of a passage's marks has that passage in it."""
    return shared >= MARKS_BEYOND_CHANCE and 4 * shared >= 3 * passage


def _content_words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text.replace(MASK, " ")).casefold()
    return [word for word in _WORD.findall(folded) if word not in FUNCTION_WORDS]
