"""Puts a page's spans in reading order, and joins them into lines.

Drawing order is nearly always reading order, and is the best guide to tables, so it is kept unless two
columns of running prose were drawn across, or in the wrong order.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from memvault.readers.pdf_glyphs import Span

CELL_SEPARATOR = "\t"

_CELL_GAP_EMS_MIN = 1.1
_COLUMN_LINES_MIN = 2
_COLUMN_EMS_MIN = 7
_GUTTERS_TRIED_MAX = 12


def lines_in_reading_order(spans: Sequence[Span]) -> list[Span]:
    if _drawn_upwards(spans):
        spans = sorted(spans, key=lambda span: (round(span.baseline), span.left))
    for gutter in _possible_gutters(spans):
        spans = _untangle_around(gutter, spans)
    return _lines(spans)


def _lines(spans: Sequence[Span]) -> list[Span]:
    lines: list[Span] = []
    for span in spans:
        if lines and lines[-1].is_level_with(span):
            after_stop = lines[-1].text.endswith((".", "?", "!", ":"))  # TeX stretches these spaces most.
            is_cell = lines[-1].ems_to(span) >= _CELL_GAP_EMS_MIN * (2 if after_stop else 1)
            separator = CELL_SEPARATOR if is_cell else " "
            lines[-1] = lines[-1].joined(separator, span)
        else:
            lines.append(span)
    return lines


def _drawn_upwards(spans: Sequence[Span]) -> bool:
    """PDFium also gives the lines of some sideways text last first."""
    rises = [line.baseline < above.baseline for above, line in pairwise(_lines(spans))]
    return 2 * sum(rises) > len(rises) + 1


def _possible_gutters(spans: Sequence[Span]) -> list[float]:
    """Just left of each edge at which several spans start."""
    edges = Counter(round(span.left) for span in spans).most_common(_GUTTERS_TRIED_MAX)
    return sorted(edge - 2 for edge, count in edges if count >= _COLUMN_LINES_MIN)


def _untangle_around(gutter: float, spans: Sequence[Span]) -> list[Span]:
    """Text that crosses the gutter, such as a title, stays put and divides the page into bands."""
    ordered: list[Span] = []
    for crosses, run in groupby(spans, key=lambda span: span.left < gutter < span.right):
        band = list(run)
        ordered += band if crosses else _untangle_band(gutter, band)
    return ordered


def _untangle_band(gutter: float, band: list[Span]) -> list[Span]:
    left = [span for span in band if span.left < gutter]
    right = [span for span in band if span.left >= gutter]
    if not (_is_prose(left) and _is_prose(right)):
        return band
    first, second = (right, left) if _runs_right_to_left(band) else (left, right)
    crossings = sum((one.left < gutter) != (other.left < gutter) for one, other in pairwise(band))
    # Columns drawn across cross twice a line; a table with wrapped cells, only twice a row.
    drawn_across = crossings > 1.2 * min(len(_lines(left)), len(_lines(right)))
    swapped = crossings == 1 and first[0].baseline < second[-1].baseline
    return first + second if drawn_across or swapped else band


def _is_prose(spans: Sequence[Span]) -> bool:
    """Unlike a table's cells, prose has long lines, and many of them start in mid-sentence."""
    lines = _lines(spans)
    if len(lines) < _COLUMN_LINES_MIN:
        return False
    long_width = sum(
        span.width for span in spans if span.width >= _COLUMN_EMS_MIN * span.size and _has_words(span)
    )
    continuations = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return long_width >= 0.7 * sum(span.width for span in spans) and continuations >= 0.3 * len(lines)


def _has_words(span: Span) -> bool:
    """False for a lone name or address. Text beyond ASCII may have words without spaces."""
    return " " in span.text or not span.text.isascii()


def _runs_right_to_left(spans: Sequence[Span]) -> bool:
    return 2 * sum(unicodedata.bidirectional(span.text[0]) in ("R", "AL") for span in spans) > len(spans)
