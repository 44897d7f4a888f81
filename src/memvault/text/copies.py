"""Telling where a quote stands again: by whole words, whatever their case, accents and punctuation.

The less a quote says, the less counts as a copy of it. A telling sentence is one wherever its words stand in
a row, a short quote only as a whole line or sentence, and a bare "Ann" or "2" only at its own place.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from memvault.text.lexicon import FUNCTION_WORDS
from memvault.text.prose import folded, sentences
from memvault.text.secrets.finding import MASK

OPENING_WORDS = 3
RUN_WORDS_MAX = 200
SIFTED_MARKS_MAX = 50
HIDDEN = "\0"
"""Stands for each character of a secret, so that a masked text and its original have the same words."""
LINE_NUMBER = re.compile(r"^ *\d+[\t→:|-]", re.MULTILINE)
"""With which a tool shows a file. It would break a quote that runs over several lines."""

_PLACE_END = "\n"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"""\\[nrt]  # A line end, as a command or JSON spells it.
      | ( [{_UNSPACED}] | \d+(?:[.,]\d+)+ | (?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+ (?:\+\+|\#)? )""",
    re.VERBOSE,
)
_folded_word = lru_cache(50_000)(folded)


class Occurrence(NamedTuple):
    """Where a quote stands in a text, and the mark that it was found by."""

    start: int
    end: int
    mark: str


def spelling(text: str) -> str:
    """Its words, with one space between them."""
    return " ".join(_folded_word(word) for word in _WORD.findall(_without_masks(text)) if word)


def is_telling(text: str) -> bool:
    """It says enough not to come up by chance."""
    words, content = spelling(text).split(), _content_words(text)
    numbers = sum(not word.isalpha() for word in content)
    enough = len(content) >= OPENING_WORDS or (numbers > 0 and len(words) >= OPENING_WORDS)
    return enough and numbers < len(content)


def marks_of(quote: str, *, is_said: bool = False) -> set[str]:
    """What its copies are known by. A short answer in a dialogue has none: it means what it answers."""
    marks = {f"run {_run(each)}" for each in (quote, *sentences(quote)) if is_telling(each)}
    if not marks and not is_said and len(_content_words(quote)) > 1:
        return {f"line {spelling(quote)}"}
    return marks


def repeats(text: str, quote: str) -> bool:
    """It says all that the quote does."""
    said, quoted = spelling(text), spelling(quote)
    return f" {quoted} " in f" {said} " if is_telling(quote) else said == quoted


def place_mark(place: str, passage: str) -> str:
    """What a whole passage is known by at one place, however little it says."""
    return f"place {place}{_PLACE_END}whole {spelling(passage)}"


def openings(marks: Set[str]) -> set[str]:
    """The marks by which a search knows where one of these may start."""
    runs = (mark.split()[1:] for mark in marks if mark.startswith("run "))
    return {f"opening {' '.join(words[:OPENING_WORDS])}" for words in runs}


@dataclass(frozen=True)
class QuoteFinder:
    """A search for quotes that are known only by their marks."""

    marks: Set[str]
    """With their openings."""
    disguise: Callable[[str], str] = str
    """What was done to each mark."""
    needs: tuple[list[str], ...] = ([],)
    """A text that lacks a word of each of these is passed over, which spares reading nearly all."""

    @classmethod
    def of(cls, marks: Set[str]) -> "QuoteFinder":
        needs = tuple(mark.rpartition(_PLACE_END)[2].split()[1:] for mark in marks)
        return cls({*marks, *openings(marks)}, needs=needs if len(needs) <= SIFTED_MARKS_MAX else ([],))

    def are_in(self, text: str, place: str | None = None) -> bool:
        return any(self.find(text, place))

    def find(self, text: str, place: str | None = None) -> Iterator[Occurrence]:
        """With a `place`, the text is a whole passage there."""
        plain = folded(text)
        if not any(all(word in plain for word in words) for words in self.needs):
            return
        text = _without_masks(text)
        if place is not None:
            yield from self._found(0, len(text), place_mark(place, text))
        matches = [match for match in _WORD.finditer(text) if match[1]]
        words = [_folded_word(match[1]) for match in matches]
        for first in range(len(words) - OPENING_WORDS + 1):
            if self.disguise(f"opening {' '.join(words[first : first + OPENING_WORDS])}") in self.marks:
                for end in range(first + OPENING_WORDS, min(first + RUN_WORDS_MAX, len(words)) + 1):
                    run = f"run {' '.join(words[first:end])}"
                    yield from self._found(matches[first].start(), matches[end - 1].end(), run)
        starts = [match.start() for match in matches]
        for start, end in _pieces(text):
            own = words[bisect_left(starts, start) : bisect_left(starts, end)]
            yield from self._found(start, end, f"line {' '.join(own)}")

    def _found(self, start: int, end: int, mark: str) -> Iterator[Occurrence]:
        if (disguised := self.disguise(mark)) in self.marks:
            yield Occurrence(start, end, disguised)


def _run(text: str) -> str:
    return " ".join(spelling(text).split()[:RUN_WORDS_MAX])


def _content_words(text: str) -> list[str]:
    return [word for word in spelling(text).split() if word not in FUNCTION_WORDS]


def _without_masks(text: str) -> str:
    return text.replace(MASK, HIDDEN * len(MASK))


def _pieces(text: str) -> set[tuple[int, int]]:
    """Its lines and its sentences, without the white space around them."""
    spans = set()
    for pieces in (text.splitlines(keepends=True), sentences(text)):
        start = 0
        for piece in pieces:
            if piece.strip():
                spans.add((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
            start += len(piece)
    return spans
