"""Groups a page's lines into paragraphs, and undoes their wrapping."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from memvault.readers.pdf_columns import CELL_SEPARATOR
from memvault.readers.pdf_glyphs import SOFT_HYPHEN, Span
from memvault.readers.pdf_hyphens import Spelling, ends_in_hyphen

_LEADING_EMS_USUAL = 1.2
_LEADING_EMS_MAX = 2.4  # Double spacing.
_INDENT_EMS_MIN = 0.7
_INDENT_EMS_MAX = 4
_ROW_STEP_EMS_MAX = 2.5
_WRAPPED_EMS_MIN = 8
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_LIST_MARKER = re.compile(r"[•◦▪■●○‣]|([-–*]|\(?(\d{1,2}|[a-z])[.)])\s")
_FIELD = re.compile(r"[\w.-]+ ?[=:]")


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    size: float
    baseline: float
    """Of the first line."""


def paragraphs(lines: Sequence[Span], spelling: Spelling) -> Iterator[Paragraph]:
    """The paragraphs of lines that are in reading order."""
    for block in _blocks(lines):
        yield from _unwrap(block, _right_margin(block), spelling)


def _right_margin(block: Sequence[Span]) -> float:
    if all(_SENTENCE_END.search(line.text) for line in block):  # A sentence a line is no accident.
        return math.inf
    return max(line.right for line in block if _share_a_column(line, block[0]))


def _blocks(lines: Sequence[Span]) -> Iterator[list[Span]]:
    """Runs of lines that no space, indent or change of size divides."""
    leading_ems = _leading_ems(lines)
    block = [lines[0]]
    for above, line in pairwise(lines):
        if _starts_block(above, line, leading_ems):
            yield block
            block = []
        block.append(line)
    yield block


def _leading_ems(lines: Sequence[Span]) -> float:
    """The page's line spacing. Lines that start in mid-sentence show it best."""
    steps = [
        (step, line.text[0].islower())
        for above, line in pairwise(lines)
        if _same_size(above, line) and 0.9 <= (step := _step_ems(above, line)) <= _LEADING_EMS_MAX
    ]
    if sure := sorted(step for step, continues in steps if continues):
        return max(sure[len(sure) // 2], _LEADING_EMS_USUAL)
    return max(min([step for step, _ in steps] + [1.6]), _LEADING_EMS_USUAL)


def _starts_block(above: Span, line: Span, leading_ems: float) -> bool:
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


def _unwrap(block: Sequence[Span], margin: float, spelling: Spelling) -> Iterator[Paragraph]:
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


def _paragraph(pieces: Sequence[str], first: Span) -> Paragraph:
    return Paragraph("".join(pieces).replace(SOFT_HYPHEN, "-"), first.size, first.baseline)


def _wraps(above: Span, line: Span, margin: float) -> bool:
    """Whether `line` was begun only because its first word did not fit."""
    if above.width < _WRAPPED_EMS_MIN * above.size or _is_verbatim(above.text) or _are_rows(above, line):
        return False
    if _LIST_MARKER.match(line.text) or (_FIELD.match(above.text) and _FIELD.match(line.text)):
        return False
    word_chars = 1 if _is_unspaced(line.text[0]) else len(line.text.split()[0])
    word_width = line.width * word_chars / len(line.text)
    return above.right + word_width + 1.5 * line.size > margin


def _are_rows(above: Span, line: Span) -> bool:
    return CELL_SEPARATOR in above.text and CELL_SEPARATOR in line.text


def _is_verbatim(text: str) -> bool:
    """Such as the armour and the body of a private key, which is recognised by its lines."""
    return text.endswith("--") or (text.isascii() and len(text.split()) == 1)


def _is_unspaced(character: str) -> bool:
    """Chinese and Japanese put no space between words. Korean does."""
    return unicodedata.east_asian_width(character) in ("W", "F") and not "가" <= character <= "힣"


def _same_size(one: Span, other: Span) -> bool:
    return min(one.size, other.size) > 0.88 * max(one.size, other.size)


def _share_a_column(one: Span, other: Span) -> bool:
    return one.left <= other.right and other.left <= one.right


def _step_ems(above: Span, line: Span) -> float:
    return (line.baseline - above.baseline) / max(above.size, line.size)
