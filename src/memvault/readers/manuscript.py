"""Building a `Reading` for the formats whose text has to be written out, rather than decoded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memvault.domain.fields import MIB
from memvault.domain.reading import Locator, Passage, Reading, ReadLimits
from memvault.errors import Unreadable
from memvault.readers.passages import split_span

_BLOCK_SEPARATOR = "\n\n"

_TITLE_CHARS_MAX = 300
_PLACEHOLDER = re.compile(
    r"""
      \(? (untitled | unknown | unspecified | anonymous | none | no\ title | title) (\ document)? [-\ \d]* \)?
    | (word\ )? document \ ?\d* | (powerpoint\ )? presentation \ ?\d* | slide\ \d+
    | microsoft\ (word | powerpoint | excel)\ -\ .*
    | .* \. (docx? | dvi | html? | indd | md | odt | pdf | pptx? | ps | qxd | rtf | tex | tmp | txt | xlsx?)
    | [\W\d_]*
    """,
    re.IGNORECASE | re.VERBOSE,
)


class TextBudget:
    """The text that a file may still yield. It is refused as soon as it passes the limit."""

    def __init__(self, limits: ReadLimits) -> None:
        self._limit_mib = limits.text_mib
        self._spent_bytes = 0

    def spend(self, text: str) -> None:
        self._spent_bytes += len(text.encode())
        if self._spent_bytes > self._limit_mib * MIB:
            raise Unreadable(f"holds more than {self._limit_mib} MiB of text (setting `limits.text_mib`)")


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    depth: float
    start: int
    page: int | None


class Manuscript:
    """A text being written, from headings and blocks in reading order.

    A heading is found through the passages under it. One that has none becomes a passage itself.
    """

    def __init__(self, limits: ReadLimits) -> None:
        self._budget = TextBudget(limits)
        self._blocks: list[str] = []
        self._next_start = 0
        self._passages: list[Passage] = []
        self._path: list[_Heading] = []
        self._bare_heading: _Heading | None = None

    def add_heading(self, text: str, depth: float, *, page: int | None = None, quoted: bool = False) -> None:
        """Open a section, inside the open ones of less depth. A `quoted` heading is always a passage."""
        self._end_sections(depth)
        text = " ".join(text.split())
        self._bare_heading = _Heading(text, depth, self._write(text), page)
        self._path.append(self._bare_heading)
        if quoted:
            self._quote_bare_heading()

    def add_block(self, text: str, *, page: int | None = None, table_header: str | None = None) -> None:
        """Add one passage, or several if the text is too long for one."""
        self._bare_heading = None
        self._mark_passages(text, self._write(text), page, table_header)

    def leave_sections(self) -> None:
        self._end_sections(float("-inf"))

    def finish(self, reader: str, title: str | None, warnings: Sequence[str]) -> Reading:
        self.leave_sections()
        return Reading(
            reader=reader,
            text=_BLOCK_SEPARATOR.join(self._blocks),
            passages=tuple(self._passages),
            title=title,
            warnings=tuple(warnings),
        )

    def _end_sections(self, depth: float) -> None:
        if self._bare_heading and self._bare_heading.depth >= depth:
            self._quote_bare_heading()
        self._path = [heading for heading in self._path if heading.depth < depth]

    def _quote_bare_heading(self) -> None:
        heading, self._bare_heading = self._bare_heading, None
        if heading:
            self._mark_passages(heading.text, heading.start, heading.page)

    def _write(self, text: str) -> int:
        self._budget.spend(text + _BLOCK_SEPARATOR)
        self._blocks.append(text)
        start = self._next_start
        self._next_start += len(text) + len(_BLOCK_SEPARATOR)
        return start

    def _mark_passages(
        self, text: str, offset: int, page: int | None, table_header: str | None = None
    ) -> None:
        path = tuple(heading.text for heading in self._path)
        locator = Locator(page=page, section=path[-1] if path else None)
        headings = (*path, table_header) if table_header else path
        self._passages.extend(
            Passage(start=offset + start, end=offset + end, locator=locator, headings=headings)
            for start, end in split_span(text, 0, len(text))
        )


def real_title(stated: str) -> str | None:
    """None for what programs leave in that field."""
    title = " ".join(stated.replace("\0", "").split())
    return None if len(title) > _TITLE_CHARS_MAX or _PLACEHOLDER.fullmatch(title) else title
