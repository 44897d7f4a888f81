"""Cutting a text into passages, at its most natural boundaries, each with its lines and headings."""

import re
import unicodedata
from collections.abc import Iterator

from memvault.domain.reading import PASSAGE_CHARS_MAX, Locator, Passage, Reading, SecretSpan
from memvault.text.secrets.finding import find_secrets

Span = tuple[int, int]

PIECE_CHARS_MAX = 900  # About what a 256-token embedder takes in.
PIECE_CHARS_MIN = 300

_VISIBLE = re.compile(r"\S")
_BOUNDARIES_BEST_FIRST = tuple(
    re.compile(pattern)
    for pattern in (
        r"\n[^\S\n]*\n",
        # A line end that is no mere wrap inside a sentence.
        r"(?<=[.!?。！？])\n|(?<![\w,])\n(?![^\S\n]*[a-zà-ÿ])|\n(?= *(?:[-*+•|]|\d+[.)]) )",
        r"[.!?…।؟][\"'”’»)\]]*\s(?![a-z])|[。！？][」』”）]*",
        r"\n",
        r"[.!?;]\s|[；，、]",
        r"\s",
    )
)
_JOINER = "\N{ZERO WIDTH JOINER}"

HEADING_CHARS_MAX = 200


def split_span(text: str, start: int, end: int) -> Iterator[Span]:
    """Trimmed pieces of `text[start:end]`, in order, that hold all of its non-space characters."""
    start, end = trim_span(text, start, end)
    if end - start > PASSAGE_CHARS_MAX:
        while end - start > PIECE_CHARS_MAX:
            latest = min(start + PIECE_CHARS_MAX, end - PIECE_CHARS_MIN)
            cut = _best_cut(text, start + PIECE_CHARS_MIN, latest)
            yield trim_span(text, start, cut)
            start, end = trim_span(text, cut, end)
    if start < end:
        yield start, end


def trim_span(text: str, start: int, end: int) -> Span:
    """The span without white space at either end. A blank span comes back empty."""
    first = _VISIBLE.search(text, start, end)
    if first is None:
        return start, start
    while text[end - 1].isspace():
        end -= 1
    return first.start(), end


class TextOutline:
    """The passages of one text, collected from its headings and spans in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._passages: list[Passage] = []
        self._heading_by_level: dict[int, str] = {}
        self._bare_heading: Span | None = None
        self._position, self._line = 0, 1

    def add_heading(self, level: int, name: str, span: Span) -> None:
        if level <= max(self._heading_by_level, default=0):
            self._keep_bare_heading()
        outer = {above: heading for above, heading in self._heading_by_level.items() if above < level}
        self._heading_by_level = outer | {level: name[:HEADING_CHARS_MAX]}
        self._bare_heading = span

    def add(self, span: Span, context: str | None = None) -> None:
        """`context`, such as a table's header row, goes at the end of the heading path."""
        path = tuple(self._heading_by_level.values())
        for start, end in split_span(self._text, *span):
            lines = self._line_at(start), self._line_at(end - 1)
            locator = Locator(lines=lines, section=path[-1] if path else None)
            headings = (*path, context) if context else path
            self._passages.append(Passage(start=start, end=end, locator=locator, headings=headings))
            self._bare_heading = None

    def finish(self) -> tuple[Passage, ...]:
        self._keep_bare_heading()
        return tuple(self._passages)

    def _keep_bare_heading(self) -> None:
        """A heading with nothing under it is in no passage's path, so it becomes a passage itself."""
        if self._bare_heading:
            self.add(self._bare_heading)

    def _line_at(self, position: int) -> int:
        self._line += self._text.count("\n", self._position, position)
        self._position = position
        return self._line


def read_note(typed: str) -> Reading:
    """A typed note is one passage, unless it is too long for one."""
    text = typed.replace("\r\n", "\n").replace("\r", "\n")
    outline = TextOutline(text)
    outline.add((0, len(text)))
    secrets = (SecretSpan(kind=kind, start=start, end=end) for kind, start, end in find_secrets(text))
    return Reading(reader="note/1", text=text, passages=outline.finish(), secrets=tuple(secrets))


def _best_cut(text: str, earliest: int, latest: int) -> int:
    for boundary in _BOUNDARIES_BEST_FIRST:
        # Looking past `latest` lets a boundary there see what follows it.
        cuts = [match.end() for match in boundary.finditer(text, earliest, latest + PIECE_CHARS_MIN)]
        if fitting := [cut for cut in cuts if cut <= latest]:
            return fitting[-1]
    return next((cut for cut in range(latest, earliest, -1) if _starts_a_character(text, cut)), latest)


def _starts_a_character(text: str, index: int) -> bool:
    is_mark = unicodedata.category(text[index]).startswith("M")
    return not is_mark and _JOINER not in text[index - 1 : index + 1]
