"""Removes page numbers, and the repeats of running headers and footers."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from memvault.readers.pdf_paragraphs import Paragraph

_RUNNING_PAGES_MIN = 3
_RUNNING_CHARS_MAX = 150
_PAGE_NUMBER = re.compile(r"(?:[-–] ?|page )?(\d{1,5})(?: ?[-–]| ?(?:of|/) ?\d+)?", re.IGNORECASE)
_NUMBER_AT_A_SIDE = re.compile(r"^\d{1,5}(?=\t)|(?<=\t)\d{1,5}$")


def without_running_text(pages: Mapping[int, list[Paragraph]]) -> dict[int, list[Paragraph]]:
    """A running header is kept where it first appears, so that its words can still be found."""
    places: dict[tuple[int, str], list[tuple[int, Paragraph]]] = defaultdict(list)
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


def _outermost(page: Sequence[Paragraph]) -> list[Paragraph]:
    by_height = sorted(page, key=lambda paragraph: paragraph.baseline)
    ends = by_height[:1] + by_height[1:][-1:]
    return [paragraph for paragraph in ends if len(paragraph.text) <= _RUNNING_CHARS_MAX]


def _pattern(text: str, page: int) -> str:
    """The same on every page for text that changes only by counting the pages."""
    if page_number := _PAGE_NUMBER.fullmatch(text):
        return str(int(page_number[1]) - page)
    return _NUMBER_AT_A_SIDE.sub(lambda number: str(int(number[0]) - page), text)
