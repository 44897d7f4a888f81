"""Collecting the passages of a text file, each with its lines and the headings above it.

A typed note: one passage, unless it is too long for one.
"""

from memvault.domain.reading import Locator, Passage, Reading, SecretSpan
from memvault.readers.splitting import Span, split_span
from memvault.text.secrets.finding import find_secrets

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


def read_note(typed: str) -> Reading:
    text = typed.replace("\r\n", "\n").replace("\r", "\n")
    passages = (
        Passage(start=start, end=end, locator=Locator(lines=(_line(text, start), _line(text, end - 1))))
        for start, end in split_span(text, 0, len(text))
    )
    secrets = (SecretSpan(kind=kind, start=start, end=end) for kind, start, end in find_secrets(text))
    return Reading(reader="note/1", text=text, passages=tuple(passages), secrets=tuple(secrets))


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
