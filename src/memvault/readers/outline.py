"""Collecting the passages of a text file, each with its lines and the headings above it."""

from memvault.domain.reading import Locator, Passage
from memvault.readers.splitting import Span, split_span

HEADING_CHARS_MAX = 200


class Outline:
    """Takes a file's headings and spans in text order."""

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
