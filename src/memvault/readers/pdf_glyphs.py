"""What PDFium makes of one page: its text as spans with their place and size, or its picture."""

import ctypes
import math
import re
import struct
import sys
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any
from unicodedata import normalize

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfDocument, PdfTextPage

from memvault.errors import Unreadable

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

LONG_SIDE_PIXELS = 1_600
HIGHLIGHT = np.array([255, 232, 110], np.uint8)
BLACK = np.zeros(3, np.uint8)
FRAGMENT_CHARS = 24


@dataclass(frozen=True, slots=True)
class PdfSpan:
    """Text on one baseline, in points, on a page turned so that it is upright. Baselines grow downwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "PdfSpan") -> bool:
        """True for a superscript or subscript too."""
        return abs(self.baseline - other.baseline) <= 0.55 * max(self.size, other.size)

    def ems_to(self, other: "PdfSpan") -> float:
        return max(other.left - self.right, self.left - other.right) / max(self.size, other.size)

    def joined(self, separator: str, other: "PdfSpan") -> "PdfSpan":
        main = self if len(self.text) >= len(other.text) else other
        left, right = min(self.left, other.left), max(self.right, other.right)
        return PdfSpan(self.text + separator + other.text, left, right, main.baseline, main.size)


def spans_by_direction(page: PdfTextPage) -> list[list[PdfSpan]]:
    """One list for each way that text runs on the page, in drawing order. A wide gap ends a span."""
    directions: dict[int, list[PdfSpan]] = defaultdict(list)
    for quarter_turns, word, follows_space in _words(page):
        spans = directions[quarter_turns]
        if spans and spans[-1].is_level_with(word) and (gap := spans[-1].ems_to(word)) <= _WORD_GAP_EMS_MAX:
            apart = follows_space or gap > _TOUCHING_EMS_MAX
            spans[-1] = spans[-1].joined(" " if apart else _raised_mark(spans[-1], word), word)
        else:
            spans.append(word)
    return list(directions.values())


def _raised_mark(span: PdfSpan, word: PdfSpan) -> str:
    """Keeps an exponent or a footnote's number from becoming one more digit of the number before it."""
    raised = span.baseline - word.baseline > _RAISED_EMS_MIN * span.size
    return "^" if raised and span.text[-1].isdigit() and word.text[0].isdigit() else ""


def _words(page: PdfTextPage) -> Iterator[tuple[int, PdfSpan, bool]]:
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


def _place(page: PdfTextPage, text: str, first: int, last: int) -> tuple[int, PdfSpan]:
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
    return quarter_turns, PdfSpan(text, min(edges), max(edges), baseline, max(size, 1.0))


def draw_page(content: bytes, number: int, quotes: Sequence[str], secrets: Sequence[str] = ()) -> bytes:
    with closing(PdfDocument(content)) as document:
        if number > len(document):
            raise Unreadable(f"page: this file ends at page {len(document)}.")
        page = document[number - 1]
        bitmap = page.render(scale=LONG_SIDE_PIXELS / max(page.get_size()), rev_byteorder=True)
        pixels, to_pixels = bitmap.to_numpy()[:, :, :3].copy(), bitmap.get_posconv(page).to_bitmap
        for colour, words, times in ((HIGHLIGHT, quotes, 1), (BLACK, secrets, None)):
            for left, bottom, right, top in _boxes(page.get_textpage(), words, times):
                corners = np.array([to_pixels(left - 1, top + 2), to_pixels(right + 1, bottom - 2)]).clip(0)
                (x, y), (x_end, y_end) = corners.min(axis=0), corners.max(axis=0)
                pixels[y:y_end, x:x_end] = np.minimum(pixels[y:y_end, x:x_end], colour)
        return _png(pixels)


def _boxes(
    text: PdfTextPage, quotes: Sequence[str], times: int | None
) -> Iterator[tuple[float, float, float, float]]:
    """Matched by letters and digits alone, since reading mends spaces, hyphens and ligatures."""
    glyphs = [
        (index, letter)
        for index in range(text.count_chars())
        for letter in _letters(chr(min(pdfium.FPDFText_GetUnicode(text, index), 0x10FFFF)))
    ]
    on_page = "".join(letter for _, letter in glyphs)
    for quote in filter(None, map(_letters, quotes)):
        # Columns can put a quote's parts in another order than the file draws them.
        cuts = range(0, len(quote) - FRAGMENT_CHARS + 1, FRAGMENT_CHARS // 2)
        fragments = [quote[cut : cut + FRAGMENT_CHARS] for cut in cuts] + [quote[-FRAGMENT_CHARS:]]
        for part in [quote] if quote in on_page else fragments:
            for found in islice(re.finditer(re.escape(part), on_page), times):
                first, last = glyphs[found.start()][0], glyphs[found.end() - 1][0]
                yield from map(text.get_rect, range(text.count_rects(first, last - first + 1)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", text).casefold()))


def _png(pixels: NDArray[Any]) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack("!I", len(body)) + kind + body + struct.pack("!I", zlib.crc32(kind + body))

    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # Each starts with its filter, which is none.
    header = chunk(b"IHDR", struct.pack("!2I5B", width, height, 8, 2, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows.tobytes(), 3)) + chunk(b"IEND", b"")
    )
