"""Plain text and reStructuredText: paragraphs between blank lines, under underlined headings."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memvault.domain.reading import PASSAGE_CHARS_MAX, Reading, ReadLimits
from memvault.readers.passages import HEADING_CHARS_MAX, PIECE_CHARS_MAX, Span, TextOutline, trim_span
from memvault.text.decoding import decode
from memvault.text.secrets.finding import mask_secrets

READER = "text/1"
FRAGMENT_CHARS_MAX = 80

_PARAGRAPH = re.compile(r"^[^\S\n]*+\S(?s:.*?)(?:\n(?=[^\S\n]*+$)|\Z)", re.MULTILINE)
_HEADING = re.compile(
    r"(?P<overline>(?P<over>[-=~^*#+\"'`_])(?P=over){2,500}[ \t]*+\n[ \t]*+)?"
    rf"(?P<name>(?=.*\w)\S.{{0,{HEADING_CHARS_MAX - 1}}}+)\n"
    r"(?P<underline>(?P<mark>[-=~^*#+\"'`_])(?P=mark){2,500})[ \t]*+(?:\n|\Z)"
)
_DIRECTIVE = re.compile(r"\.\. [\w:-]+:: +(\S.*)")
_RST_ROLE = re.compile(r":[\w:]+:(?=`)|`")
_SENTENCE_END = re.compile(r"\w.{8,}[.!?][\"'”’)]* *$|[。！？]$", re.MULTILINE)


class _Heading(NamedTuple):
    name: str
    style: tuple[str, bool]
    """Its underline's character, and whether it is overlined too."""
    span: Span


class _Paragraph(NamedTuple):
    start: int
    end: int
    indent: int


def read(content: bytes, limits: ReadLimits) -> Reading:
    text, warnings = decode(content)
    outline = TextOutline(text)
    level_by_style: dict[tuple[str, bool], int] = {}  # As in reStructuredText: by order of first use.
    title = None
    section: list[_Paragraph] = []
    for part in _parts(text):
        if isinstance(part, _Paragraph):
            section.append(part)
            continue
        _add_section(outline, text, section)
        section = []
        outline.add_heading(
            level_by_style.setdefault(part.style, len(level_by_style) + 1), part.name, part.span
        )
        title = title or part.name
    _add_section(outline, text, section)
    return Reading(reader=READER, text=text, passages=outline.finish(), title=title, warnings=warnings)


def _parts(text: str) -> Iterator[_Heading | _Paragraph]:
    for paragraph in _PARAGRAPH.finditer(text):
        position, end = paragraph.span()
        while heading := _heading_at(text, position, end):
            yield heading
            position = heading.span[1]
        if position < end:
            start, end = trim_span(text, position, end)
            yield _Paragraph(start, end, indent=len(text[position:start].expandtabs()))


def _heading_at(text: str, start: int, end: int) -> _Heading | None:
    match = _HEADING.match(text, start, end)
    if match is None:
        return None
    name = match["name"].strip()
    is_fully_underlined = len(match["underline"]) >= len(name)
    if not is_fully_underlined and (match["mark"] not in "=-" or name.endswith((".", ":", ","))):
        return None  # A sentence above a rule.
    shown = _RST_ROLE.sub("", mask_secrets(name))
    return _Heading(shown, (match["mark"], bool(match["overline"])), match.span())


def _add_section(outline: TextOutline, text: str, paragraphs: list[_Paragraph]) -> None:
    """The later parts of a long `.. function:: name` carry that name in their headings."""
    subject_by_start = dict(_directive_subjects(text, paragraphs))
    for start, end, _ in _with_fragments_joined(text, _with_indented_blocks(text, paragraphs)):
        outline.add((start, end), subject_by_start.get(start))


def _directive_subjects(text: str, paragraphs: Iterable[_Paragraph]) -> Iterator[tuple[int, str]]:
    open_directives: list[tuple[int, str]] = []
    for start, end, indent in paragraphs:
        while open_directives and open_directives[-1][0] >= indent:
            open_directives.pop()
        if open_directives:
            yield start, open_directives[-1][1]
        if directive := _DIRECTIVE.match(text, start, end):
            open_directives.append((indent, directive[1]))


def _with_indented_blocks(text: str, paragraphs: Iterable[_Paragraph]) -> list[_Paragraph]:
    """Joins what is indented to the paragraph that introduces it, as far as a passage has room."""
    groups: list[_Paragraph] = []
    for paragraph in paragraphs:
        last = groups[-1] if groups else None
        if last and _continues(text, last, paragraph):
            groups[-1] = last._replace(end=paragraph.end)
        else:
            groups.append(paragraph)
    return groups


def _continues(text: str, group: _Paragraph, paragraph: _Paragraph) -> bool:
    joined_chars = paragraph.end - group.start
    if text[group.end - 1] in ":：" and paragraph.indent >= group.indent:
        return joined_chars <= PASSAGE_CHARS_MAX
    return paragraph.indent > group.indent and joined_chars <= PIECE_CHARS_MAX


def _with_fragments_joined(text: str, groups: list[_Paragraph]) -> list[_Paragraph]:
    """A fragment joins what follows it at its own depth, else what came before."""
    joined: list[_Paragraph] = []
    for index, group in enumerate(groups):
        leads_on = index + 1 < len(groups) and groups[index + 1].indent >= group.indent
        last = joined[-1] if joined else None
        is_tail = _is_fragment(text, group) and not leads_on
        if last and (_is_fragment(text, last) or (is_tail and group.end - last.start <= PASSAGE_CHARS_MAX)):
            joined[-1] = last._replace(end=group.end)
        else:
            joined.append(group)
    return joined


def _is_fragment(text: str, paragraph: _Paragraph) -> bool:
    start, end, _ = paragraph
    return end - start <= FRAGMENT_CHARS_MAX and not _SENTENCE_END.search(text, start, end)
