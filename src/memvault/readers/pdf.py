"""PDFs: paragraphs, each with its page and, where they are plain, its headings.

Page numbers are left out, as are the repeats of running headers and footers.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import groupby, pairwise

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError

from memvault.domain.reading import Reading, ReadLimits
from memvault.errors import Unreadable
from memvault.readers.manuscript import Manuscript, TextBudget, real_title
from memvault.readers.passages import HEADING_CHARS_MAX
from memvault.readers.pdf_glyphs import PdfSpan, spans_by_direction
from memvault.readers.pdf_layout import (
    CELL_SEPARATOR,
    PdfParagraph,
    Spelling,
    lines_in_reading_order,
    paragraphs,
)

READER = "pdf/1"

_RUNNING_PAGES_MIN = 3
_RUNNING_CHARS_MAX = 150
_PAGE_NUMBER = re.compile(r"(?:[-–] ?|page )?(\d{1,5})(?: ?[-–]| ?(?:of|/) ?\d+)?", re.IGNORECASE)
_NUMBER_AT_A_SIDE = re.compile(r"^\d{1,5}(?=\t)|(?<=\t)\d{1,5}$")

_Lines = list[list[PdfSpan]]
"""A page's lines, in one list for each way that its text runs."""

_HEADING_SIZE_RATIO_MIN = 1.15
_OUTLINE_DEPTH_MAX = 15
_SECTION_NUMBER = re.compile(r"^((chapter|appendix|part) \w+\.?|[a-z]?[\d.]+)\s")


def read(content: bytes, limits: ReadLimits) -> Reading:
    with closing(_open(content)) as document:
        lines, damaged = _lines_by_page(document, TextBudget(limits))
        outline, title = _outline(document), _title(document)
    if not lines:
        raise Unreadable("corrupt: no page can be read")
    manuscript = Manuscript(limits)
    _write(manuscript, _paragraphs_by_page(lines), outline)
    blank = [number for number, page in lines.items() if not page]
    problems = {"no text on {} (scans and pictures are not read)": blank, "{} could not be read": damaged}
    warnings = [problem.format(_name_pages(numbers)) for problem, numbers in problems.items() if numbers]
    return manuscript.finish(READER, title, warnings)


def _open(content: bytes) -> PdfDocument:
    try:
        return PdfDocument(content)
    except PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Unreadable("password-protected") from None
        if error.err_code == pdfium.FPDF_ERR_SECURITY:
            raise Unreadable("encrypted with an unsupported scheme") from None
        raise Unreadable("corrupt, or not a PDF file") from None


def _lines_by_page(document: PdfDocument, budget: TextBudget) -> tuple[dict[int, _Lines], list[int]]:
    """The pages that load, and the numbers of those that do not."""
    pages: dict[int, _Lines] = {}
    damaged = []
    for number in range(1, len(document) + 1):
        try:
            with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
                pages[number] = [lines_in_reading_order(spans) for spans in spans_by_direction(text_page)]
        except PdfiumError:
            damaged.append(number)
        else:
            budget.spend("".join(line.text for lines in pages[number] for line in lines))
    return pages, damaged


def _outline(document: PdfDocument) -> dict[int, dict[str, int]]:
    """For each page, the depth of each bookmark that leads to it, by its `_outline_key`."""
    outline: dict[int, dict[str, int]] = defaultdict(dict)
    with suppress(PdfiumError, UnicodeError):  # A broken outline costs only some headings.
        for bookmark in document.get_toc(max_depth=_OUTLINE_DEPTH_MAX):
            destination = bookmark.get_dest()
            if destination and (index := destination.get_index()) is not None:
                outline[index + 1][_outline_key(bookmark.get_title())] = bookmark.level
    return outline


def _outline_key(heading: str) -> str:
    """Bookmarks often differ from their headings in numbering, case and punctuation."""
    return re.sub(r"\W+", "", _SECTION_NUMBER.sub("", heading.lower()))


def _title(document: PdfDocument) -> str | None:
    try:
        return real_title(document.get_metadata_value("Title"))
    except UnicodeError:
        return None


def _paragraphs_by_page(pages: Mapping[int, _Lines]) -> dict[int, list[PdfParagraph]]:
    spelling = Spelling(line.text for page in pages.values() for lines in page for line in lines)
    return without_running_text(
        {
            number: [paragraph for lines in page for paragraph in paragraphs(lines, spelling)]
            for number, page in pages.items()
        }
    )


def without_running_text(pages: Mapping[int, list[PdfParagraph]]) -> dict[int, list[PdfParagraph]]:
    """A running header is kept where it first appears, so that its words can still be found."""
    places: dict[tuple[int, str], list[tuple[int, PdfParagraph]]] = defaultdict(list)
    for number, page in pages.items():
        for paragraph in _outermost(page):
            places[round(paragraph.baseline), _pattern(paragraph.text, number)].append((number, paragraph))
    unwanted = set()
    for repeats in places.values():
        number, first = repeats[0]
        if page_number := _PAGE_NUMBER.fullmatch(first.text):
            if len(repeats) > 1 or int(page_number[1]) == number:
                unwanted.update(repeats)
        elif len(repeats) >= _RUNNING_PAGES_MIN:
            # Left and right pages may alternate. After a longer gap, it is more likely a heading.
            unwanted.update(place for before, place in pairwise(repeats) if place[0] - before[0] <= 2)
    return {
        number: [paragraph for paragraph in page if (number, paragraph) not in unwanted] or page
        for number, page in pages.items()
    }


def _outermost(page: Sequence[PdfParagraph]) -> list[PdfParagraph]:
    by_height = sorted(page, key=lambda paragraph: paragraph.baseline)
    ends = by_height[:1] + by_height[1:][-1:]
    return [paragraph for paragraph in ends if len(paragraph.text) <= _RUNNING_CHARS_MAX]


def _pattern(text: str, page: int) -> str:
    """The same on every page for text that changes only by counting the pages."""
    if page_number := _PAGE_NUMBER.fullmatch(text):
        return str(int(page_number[1]) - page)
    return _NUMBER_AT_A_SIDE.sub(lambda number: str(int(number[0]) - page), text)


def _write(
    manuscript: Manuscript, pages: Mapping[int, list[PdfParagraph]], outline: Mapping[int, dict[str, int]]
) -> None:
    body_size = _body_size([paragraph for page in pages.values() for paragraph in page])
    for number, page in pages.items():
        for paragraph in page:
            depth = _heading_depth(paragraph, body_size, outline.get(number, {}))
            if depth is None:
                manuscript.add_block(paragraph.text, page=number)
            else:  # Quoted, because this is a guess: large type may be the very fact that is sought.
                manuscript.add_heading(paragraph.text, depth, page=number, quoted=True)


def _body_size(document: Sequence[PdfParagraph]) -> float:
    """The largest size in wide use: code and tables, in smaller type, may well outweigh the prose."""
    chars_by_size: Counter[float] = Counter()
    for paragraph in document:
        chars_by_size[round(paragraph.size, 1)] += len(paragraph.text)
    most_chars = max(chars_by_size.values(), default=0)
    wide_use = min(most_chars, max(most_chars / 3, HEADING_CHARS_MAX))
    return max((size for size, chars in chars_by_size.items() if chars >= wide_use), default=0)


def _heading_depth(paragraph: PdfParagraph, body_size: float, bookmarks: Mapping[str, int]) -> float | None:
    """Larger type is less deep, and the outline ranks headings of one size. None for body text."""
    text = paragraph.text
    if len(text) > HEADING_CHARS_MAX or not re.search(r"[^\W\d_]{2}", text):
        return None
    level = bookmarks.get(_outline_key(text))
    if level is None:
        is_large = paragraph.size >= _HEADING_SIZE_RATIO_MIN * body_size
        is_sentence_or_row = text.endswith((".", ",", ";")) or CELL_SEPARATOR in _SECTION_NUMBER.sub("", text)
        if not is_large or is_sentence_or_row:
            return None
        level = _OUTLINE_DEPTH_MAX
    return -round(paragraph.size) + level / (_OUTLINE_DEPTH_MAX + 1)


def _name_pages(numbers: Sequence[int]) -> str:
    """Such as `page 4`, or `pages 1-3, 7`."""
    return ("page " if len(numbers) == 1 else "pages ") + ", ".join(_ranges(numbers))


def _ranges(numbers: Sequence[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)
