"""Draws one page of a PDF as a PNG, with quotes highlighted and secrets blacked out."""

import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any
from unicodedata import normalize

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfDocument, PdfTextPage

from memvault.domain.errors import Unreadable

LONG_SIDE_PIXELS = 1_600
HIGHLIGHT = np.array([255, 232, 110], np.uint8)
BLACK = np.zeros(3, np.uint8)
FRAGMENT_CHARS = 24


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
