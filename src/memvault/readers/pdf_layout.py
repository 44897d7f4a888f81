"""From a page's spans to lines in reading order, and from those to paragraphs with their wrapping undone.

Drawing order is nearly always reading order, and is the best guide to tables, so it is kept unless two
columns of running prose were drawn across, or in the wrong order. Whether a hyphen that ends a line belongs
to the word is told from how the document spells elsewhere.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from memvault.readers.pdf_glyphs import SOFT_HYPHEN, PdfSpan

CELL_SEPARATOR = "\t"

_CELL_GAP_EMS_MIN = 1.1
_COLUMN_LINES_MIN = 2
_COLUMN_EMS_MIN = 7
_GUTTERS_TRIED_MAX = 12

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PUNCTUATION = "()[]\"'“”‘’«».,;:!?"
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})  # As in "pre- and post-release".
_COMPOUND_HEADS = frozenset({"cross", "half", "high", "long", "low", "non", "self", "short", "third", "well"})
_COMPOUND_TAILS = frozenset(
    {"based", "driven", "free", "known", "level", "like", "only", "specific", "term", "wide"}
)
_SUFFIXES = frozenset({"ed", "er", "est", "ing", "ly", "ness"})

_LEADING_EMS_USUAL = 1.2
_LEADING_EMS_MAX = 2.4  # Double spacing.
_INDENT_EMS_MIN = 0.7
_INDENT_EMS_MAX = 4
_ROW_STEP_EMS_MAX = 2.5
_WRAPPED_EMS_MIN = 8
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_LIST_MARKER = re.compile(r"[•◦▪■●○‣]|([-–*]|\(?(\d{1,2}|[a-z])[.)])\s")
_FIELD = re.compile(r"[\w.-]+ ?[=:]")


def lines_in_reading_order(spans: Sequence[PdfSpan]) -> list[PdfSpan]:
    if _drawn_upwards(spans):
        spans = sorted(spans, key=lambda span: (round(span.baseline), span.left))
    for gutter in _possible_gutters(spans):
        spans = _untangle_around(gutter, spans)
    return _lines(spans)


def _lines(spans: Sequence[PdfSpan]) -> list[PdfSpan]:
    lines: list[PdfSpan] = []
    for span in spans:
        if lines and lines[-1].is_level_with(span):
            after_stop = lines[-1].text.endswith((".", "?", "!", ":"))  # TeX stretches these spaces most.
            is_cell = lines[-1].ems_to(span) >= _CELL_GAP_EMS_MIN * (2 if after_stop else 1)
            separator = CELL_SEPARATOR if is_cell else " "
            lines[-1] = lines[-1].joined(separator, span)
        else:
            lines.append(span)
    return lines


def _drawn_upwards(spans: Sequence[PdfSpan]) -> bool:
    """PDFium also gives the lines of some sideways text last first."""
    rises = [line.baseline < above.baseline for above, line in pairwise(_lines(spans))]
    return 2 * sum(rises) > len(rises) + 1


def _possible_gutters(spans: Sequence[PdfSpan]) -> list[float]:
    """Just left of each edge at which several spans start."""
    edges = Counter(round(span.left) for span in spans).most_common(_GUTTERS_TRIED_MAX)
    return sorted(edge - 2 for edge, count in edges if count >= _COLUMN_LINES_MIN)


def _untangle_around(gutter: float, spans: Sequence[PdfSpan]) -> list[PdfSpan]:
    """Text that crosses the gutter, such as a title, stays put and divides the page into bands."""
    ordered: list[PdfSpan] = []
    for crosses, run in groupby(spans, key=lambda span: span.left < gutter < span.right):
        band = list(run)
        ordered += band if crosses else _untangle_band(gutter, band)
    return ordered


def _untangle_band(gutter: float, band: list[PdfSpan]) -> list[PdfSpan]:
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


def _is_prose(spans: Sequence[PdfSpan]) -> bool:
    """Unlike a table's cells, prose has long lines, and many of them start in mid-sentence."""
    lines = _lines(spans)
    if len(lines) < _COLUMN_LINES_MIN:
        return False
    long_width = sum(
        span.width for span in spans if span.width >= _COLUMN_EMS_MIN * span.size and _has_words(span)
    )
    continuations = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return long_width >= 0.7 * sum(span.width for span in spans) and continuations >= 0.3 * len(lines)


def _has_words(span: PdfSpan) -> bool:
    """False for a lone name or address. Text beyond ASCII may have words without spaces."""
    return " " in span.text or not span.text.isascii()


def _runs_right_to_left(spans: Sequence[PdfSpan]) -> bool:
    return 2 * sum(unicodedata.bidirectional(span.text[0]) in ("R", "AL") for span in spans) > len(spans)


def ends_in_hyphen(line: str) -> bool:
    return line.endswith(("-", SOFT_HYPHEN)) and line[-2:-1].isalnum()


class Spelling:
    """The words of one document, without the halves of those that a line break divides."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        divided: list[str] = []
        head = None
        for line in lines:
            words = _WORD.findall(line.lower())
            if head and words:
                divided.append(head + words.pop(0))
            head = words.pop() if words and ends_in_hyphen(line) else None
            self._words.update(words)
        self._divides_words = any(word in self._words for word in divided)

    def rejoin(self, line: str, next_line: str) -> str:
        """What stands for the hyphen at the end of `line`, once the next line follows it directly."""
        if line.endswith(SOFT_HYPHEN):
            return ""
        head = re.split(r"[\s—]", line[:-1])[-1].lstrip(_PUNCTUATION)
        tail = re.split(r"[\s—/]|['’]s\b", next_line)[0].rstrip(_PUNCTUATION)
        if (head + tail).lower() in self._words and f"{head}-{tail}".lower() not in self._words:
            return ""
        if tail in _CONJUNCTIONS:
            return "- "
        return "-" if self._is_compound(head, tail) else ""

    def _is_compound(self, head: str, tail: str) -> bool:
        if not (head + tail).isalpha():  # An address, a key, or a word with other hyphens.
            return True
        if head.isupper() != tail.isupper() or not (tail.islower() or tail.isupper()):
            return True
        head, tail = head.lower(), tail.lower()
        if f"{head}-{tail}" in self._words:
            return True
        if tail in _SUFFIXES:
            return False
        if head in _COMPOUND_HEADS or tail in _COMPOUND_TAILS:
            return True
        # Where words are never seen divided, as in most word processors, less evidence will do.
        tail_is_word = len(tail) >= 4 and tail in self._words
        return tail_is_word and (not self._divides_words or (len(head) >= 3 and head in self._words))


@dataclass(frozen=True, slots=True)
class PdfParagraph:
    """A paragraph as plain text, with the size of its type."""

    text: str
    size: float
    baseline: float
    """Of the first line."""


def paragraphs(lines: Sequence[PdfSpan], spelling: Spelling) -> Iterator[PdfParagraph]:
    """The paragraphs of lines that are in reading order."""
    for block in _blocks(lines):
        yield from _unwrap(block, _right_margin(block), spelling)


def _right_margin(block: Sequence[PdfSpan]) -> float:
    if all(_SENTENCE_END.search(line.text) for line in block):  # A sentence a line is no accident.
        return math.inf
    return max(line.right for line in block if _share_a_column(line, block[0]))


def _blocks(lines: Sequence[PdfSpan]) -> Iterator[list[PdfSpan]]:
    """Runs of lines that no space, indent or change of size divides."""
    leading_ems = _leading_ems(lines)
    block = [lines[0]]
    for above, line in pairwise(lines):
        if _starts_block(above, line, leading_ems):
            yield block
            block = []
        block.append(line)
    yield block


def _leading_ems(lines: Sequence[PdfSpan]) -> float:
    """The page's line spacing. Lines that start in mid-sentence show it best."""
    steps = [
        (step, line.text[0].islower())
        for above, line in pairwise(lines)
        if _same_size(above, line) and 0.9 <= (step := _step_ems(above, line)) <= _LEADING_EMS_MAX
    ]
    if sure := sorted(step for step, continues in steps if continues):
        return max(sure[len(sure) // 2], _LEADING_EMS_USUAL)
    return max(min([step for step, _ in steps] + [1.6]), _LEADING_EMS_USUAL)


def _starts_block(above: PdfSpan, line: PdfSpan, leading_ems: float) -> bool:
    if not _same_size(above, line):
        return True
    step_ems = _step_ems(above, line)
    ends_sentence = bool(_SENTENCE_END.search(above.text))
    if step_ems < 0:  # The top of the next column.
        return ends_sentence or not line.text[0].islower()
    if _are_rows(above, line):
        return step_ems > _ROW_STEP_EMS_MAX
    indent_ems = (line.left - above.left) / line.size
    if CELL_SEPARATOR in line.text and indent_ems < -_INDENT_EMS_MAX:  # A row, after a wrapped cell.
        return True
    indented = _INDENT_EMS_MIN < indent_ems < _INDENT_EMS_MAX and not _LIST_MARKER.match(above.text)
    starts_paragraph = indented and ends_sentence and line.text[0].isupper()
    return step_ems > 1.2 * leading_ems or starts_paragraph


def _unwrap(block: Sequence[PdfSpan], margin: float, spelling: Spelling) -> Iterator[PdfParagraph]:
    """Lines that the author broke, as in lists, tables and code, stay lines."""
    first, pieces, was_wrapped = block[0], [block[0].text], False
    for above, line in pairwise(block):
        wrapped = _wraps(above, line, margin)
        if ends_in_hyphen(above.text) and line.text[0].isalnum():
            pieces[-1] = above.text[:-1] + spelling.rejoin(above.text, line.text)
        elif wrapped:
            pieces[-1] = above.text.replace(CELL_SEPARATOR, " ")  # Gaps that justification stretched.
            pieces.append("" if _is_unspaced(above.text[-1]) and _is_unspaced(line.text[0]) else " ")
        elif was_wrapped and _SENTENCE_END.search(above.text):
            yield _paragraph(pieces, first)
            first, pieces = line, []
        else:
            pieces.append("\n")
        pieces.append(line.text)
        was_wrapped = wrapped or ends_in_hyphen(above.text)
    yield _paragraph(pieces, first)


def _paragraph(pieces: Sequence[str], first: PdfSpan) -> PdfParagraph:
    return PdfParagraph("".join(pieces).replace(SOFT_HYPHEN, "-"), first.size, first.baseline)


def _wraps(above: PdfSpan, line: PdfSpan, margin: float) -> bool:
    """Whether `line` was begun only because its first word did not fit."""
    if above.width < _WRAPPED_EMS_MIN * above.size or _is_verbatim(above.text) or _are_rows(above, line):
        return False
    if _LIST_MARKER.match(line.text) or (_FIELD.match(above.text) and _FIELD.match(line.text)):
        return False
    word_chars = 1 if _is_unspaced(line.text[0]) else len(line.text.split()[0])
    word_width = line.width * word_chars / len(line.text)
    return above.right + word_width + 1.5 * line.size > margin


def _are_rows(above: PdfSpan, line: PdfSpan) -> bool:
    return CELL_SEPARATOR in above.text and CELL_SEPARATOR in line.text


def _is_verbatim(text: str) -> bool:
    """Such as the armour and the body of a private key, which is recognised by its lines."""
    return text.endswith("--") or (text.isascii() and len(text.split()) == 1)


def _is_unspaced(character: str) -> bool:
    """Chinese and Japanese put no space between words. Korean does."""
    return unicodedata.east_asian_width(character) in ("W", "F") and not "가" <= character <= "힣"


def _same_size(one: PdfSpan, other: PdfSpan) -> bool:
    return min(one.size, other.size) > 0.88 * max(one.size, other.size)


def _share_a_column(one: PdfSpan, other: PdfSpan) -> bool:
    return one.left <= other.right and other.left <= one.right


def _step_ems(above: PdfSpan, line: PdfSpan) -> float:
    return (line.baseline - above.baseline) / max(above.size, line.size)
