"""Takes a PDF page's text from PDFium, as spans with their place and size."""

import ctypes
import math
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2.raw as pdfium
from pypdfium2 import PdfTextPage

SOFT_HYPHEN = "\xad"

_WORD_GAP_EMS_MAX = 0.8  # More than a monospaced space, less than LaTeX's gutter.
_TOUCHING_EMS_MAX = 0.12
_RAISED_EMS_MIN = 0.2
_LINE_END_HYPHEN = "\x02"  # PDFium writes this, and no line break, for a hyphen that ends a line.
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?|{_LINE_END_HYPHEN}")
_LATER_DIGIT = re.compile(r"(?<=\d)\d")
_LIGATURES = range(0xFB00, 0xFB07)
_MENDED = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0xFEFF, 0xFFFE, 0xFFFF], ""),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in _LIGATURES},
    ord(_LINE_END_HYPHEN): "-",
    0x2010: "-",
    **dict.fromkeys([0xF0A7, 0xF0B7], "•"),  # Word's bullets, from its symbol fonts.
}


@dataclass(frozen=True, slots=True)
class Span:
    """Text on one baseline, in points, on a page turned so that it is upright. Baselines grow downwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Span") -> bool:
        """True for a superscript or subscript too."""
        return abs(self.baseline - other.baseline) <= 0.55 * max(self.size, other.size)

    def ems_to(self, other: "Span") -> float:
        return max(other.left - self.right, self.left - other.right) / max(self.size, other.size)

    def joined(self, separator: str, other: "Span") -> "Span":
        main = self if len(self.text) >= len(other.text) else other
        left, right = min(self.left, other.left), max(self.right, other.right)
        return Span(self.text + separator + other.text, left, right, main.baseline, main.size)


def spans_by_direction(page: PdfTextPage) -> list[list[Span]]:
    """One list for each way that text runs on the page, in drawing order. A wide gap ends a span."""
    directions: dict[int, list[Span]] = defaultdict(list)
    for quarter_turns, word, follows_space in _words(page):
        spans = directions[quarter_turns]
        if spans and spans[-1].is_level_with(word) and (gap := spans[-1].ems_to(word)) <= _WORD_GAP_EMS_MAX:
            apart = follows_space or gap > _TOUCHING_EMS_MAX
            spans[-1] = spans[-1].joined(" " if apart else _raised_mark(spans[-1], word), word)
        else:
            spans.append(word)
    return list(directions.values())


def _raised_mark(span: Span, word: Span) -> str:
    """Keeps an exponent or a footnote's number from becoming one more digit of the number before it."""
    raised = span.baseline - word.baseline > _RAISED_EMS_MIN * span.size
    return "^" if raised and span.text[-1].isdigit() and word.text[0].isdigit() else ""


def _words(page: PdfTextPage) -> Iterator[tuple[int, Span, bool]]:
    # PDFium's own text of a page drops characters, so its offsets would not be those of the glyphs.
    handle = page.raw
    codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(page.count_chars()))
    characters = "".join(chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes)
    for match in _WORD.finditer(characters):
        for start, end in pairwise([match.start(), *_steps_between_digits(page, match), match.end()]):
            if text := _mend(characters[start:end]):
                quarter_turns, word = _place(page, text, start, end - 1)
                yield quarter_turns, word, characters[start - 1] == " "


def _steps_between_digits(page: PdfTextPage, word: re.Match[str]) -> Iterator[int]:
    for digit in _LATER_DIGIT.finditer(word.string, *word.span()):
        index = digit.start()
        if pdfium.FPDFText_GetFontSize(page.raw, index) != pdfium.FPDFText_GetFontSize(page.raw, index - 1):
            yield index


def _mend(word: str) -> str:
    word = word.translate(_MENDED)
    if word.isascii():
        return word
    word = word[:-1].replace(SOFT_HYPHEN, "") + word[-1]
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Pairs the surrogates.


def _place(page: PdfTextPage, text: str, first: int, last: int) -> tuple[int, Span]:
    matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetMatrix(page.raw, first, matrix)
    pdfium.FPDFText_GetCharOrigin(page.raw, first, x, y)
    size = abs(pdfium.FPDFText_GetFontSize(page.raw, first)) * math.hypot(matrix.c, matrix.d)
    quarter_turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
    cosine, sine = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns]
    edges, box = [], pdfium.FS_RECTF()
    for index in (first, last):
        pdfium.FPDFText_GetLooseCharBox(page.raw, index, box)
        edges += [box.left * cosine + box.top * sine, box.right * cosine + box.bottom * sine]
    baseline = x.value * sine - y.value * cosine
    return quarter_turns, Span(text, min(edges), max(edges), baseline, max(size, 1.0))
