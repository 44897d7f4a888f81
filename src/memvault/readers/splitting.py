"""Cutting a long stretch of text into passages, at the most natural boundaries it has."""

import re
import unicodedata
from collections.abc import Iterator

from memvault.domain.reading import PASSAGE_CHARS_MAX

Span = tuple[int, int]

PIECE_CHARS_MAX = 900  # About what a 256-token embedder takes in.
PIECE_CHARS_MIN = 300

_VISIBLE = re.compile(r"\S")
_BOUNDARIES_BEST_FIRST = tuple(
    re.compile(pattern)
    for pattern in (
        r"\n[^\S\n]*\n",
        # A line end that is no mere wrap inside a sentence.
        r"(?<=[.!?。！？])\n|(?<![\w,])\n(?![^\S\n]*[a-zà-ÿ])|\n(?= *(?:[-*+•|]|\d+[.)]) )",
        r"[.!?…।؟][\"'”’»)\]]*\s(?![a-z])|[。！？][」』”）]*",
        r"\n",
        r"[.!?;]\s|[；，、]",
        r"\s",
    )
)
_JOINER = "\N{ZERO WIDTH JOINER}"


def split_span(text: str, start: int, end: int) -> Iterator[Span]:
    """Trimmed pieces of `text[start:end]`, in order, that hold all of its non-space characters."""
    start, end = trim_span(text, start, end)
    if end - start > PASSAGE_CHARS_MAX:
        while end - start > PIECE_CHARS_MAX:
            latest = min(start + PIECE_CHARS_MAX, end - PIECE_CHARS_MIN)
            cut = _best_cut(text, start + PIECE_CHARS_MIN, latest)
            yield trim_span(text, start, cut)
            start, end = trim_span(text, cut, end)
    if start < end:
        yield start, end


def trim_span(text: str, start: int, end: int) -> Span:
    """The span without white space at either end. A blank span comes back empty."""
    first = _VISIBLE.search(text, start, end)
    if first is None:
        return start, start
    while text[end - 1].isspace():
        end -= 1
    return first.start(), end


def _best_cut(text: str, earliest: int, latest: int) -> int:
    for boundary in _BOUNDARIES_BEST_FIRST:
        # Looking past `latest` lets a boundary there see what follows it.
        cuts = [match.end() for match in boundary.finditer(text, earliest, latest + PIECE_CHARS_MIN)]
        if fitting := [cut for cut in cuts if cut <= latest]:
            return fitting[-1]
    return next((cut for cut in range(latest, earliest, -1) if _starts_a_character(text, cut)), latest)


def _starts_a_character(text: str, index: int) -> bool:
    is_mark = unicodedata.category(text[index]).startswith("M")
    return not is_mark and _JOINER not in text[index - 1 : index + 1]
