"""Word documents: paragraphs, lists and tables under their headings, with tracked changes as if accepted."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from xml.etree.ElementTree import Element

from memvault.domain.reading import PASSAGE_CHARS_MAX, Reading, ReadLimits
from memvault.errors import Unreadable
from memvault.readers.docx_package import Package
from memvault.readers.manuscript import Manuscript, real_title
from memvault.readers.passages import HEADING_CHARS_MAX

TITLE_LEVEL = 0

# A built-in style's name is English in every language; its id is not.
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_CONTENTS_STYLE = re.compile(r"toc ?([1-9])")
_BODY_OUTLINE_LEVEL = 9
_LIST_LEVEL_MAX = 8


NoteId = tuple[str, str]
"""The kind (`footnote`, `endnote` or `comment`) and the id."""

_CELL_SEPARATOR = " | "
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = frozenset({"del", "moveFrom", "pPr", "rPr", "rt", "sdtPr"})
_NOTE_REFERENCES = {f"{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_EMBEDDED = {"altChunk": "documents", "chart": "charts", "OLEObject": "objects", "relIds": "diagrams"}

READER = "docx/1"

_SHORT_ITEM_CHARS_MAX = 160
_TABLE_HEADER_CHARS_MAX = PASSAGE_CHARS_MAX // 2


@dataclass(frozen=True, slots=True)
class ParagraphRole:
    """Whether a paragraph is a heading, a list item or body text."""

    heading_level: int | None = None
    """From 1, below `TITLE_LEVEL`."""
    list_level: int | None = None
    """From 0."""


class Styles:
    """A document's styles, which tell each paragraph's role."""

    def __init__(self, definitions: Iterable[Element]) -> None:
        self._by_id = {style.get("styleId"): style for style in definitions if style.tag == "style"}

    def role_of(self, paragraph: Element) -> ParagraphRole:
        lineage = list(self._lineage(paragraph))
        return ParagraphRole(_heading_level(lineage), _list_level(lineage))

    def _lineage(self, paragraph: Element) -> Iterator[tuple[str, Element]]:
        """The paragraph, its style and that style's ancestors, each with its name in lower case."""
        yield "", paragraph
        seen = set()
        style_id = _value(paragraph, "pPr/pStyle")
        while style_id and style_id not in seen:
            seen.add(style_id)
            style = self._by_id.get(style_id, Element("style"))
            yield (_value(style, "name") or style_id).lower(), style
            style_id = _value(style, "basedOn")


def _heading_level(lineage: Iterable[tuple[str, Element]]) -> int | None:
    for name, element in lineage:
        if name == "title":
            return TITLE_LEVEL
        if name == "subtitle":  # Often based on the title's style.
            return None
        if heading := _HEADING_STYLE.fullmatch(name):
            return int(heading[1])
        if (level := _number(element, "pPr/outlineLvl")) is not None:
            return level + 1 if level < _BODY_OUTLINE_LEVEL else None
    return None


def _list_level(lineage: Iterable[tuple[str, Element]]) -> int | None:
    for name, element in lineage:
        if contents := _CONTENTS_STYLE.fullmatch(name):
            return int(contents[1]) - 1
        if (list_id := _number(element, "pPr/numPr/numId")) is not None:
            return min(_number(element, "pPr/numPr/ilvl") or 0, _LIST_LEVEL_MAX) if list_id else None
    return None


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def _number(element: Element, path: str) -> int | None:
    value = _value(element, path)
    return int(value) if value and value.isdecimal() else None


@dataclass(frozen=True, slots=True)
class DocxParagraph:
    """A paragraph as plain text."""

    text: str
    role: ParagraphRole = field(default_factory=ParagraphRole)


@dataclass(frozen=True, slots=True)
class DocxTable:
    """A table as one line of text for each row."""

    rows: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.rows)


Block = DocxParagraph | DocxTable


class BlockReader:
    """A reader of WordprocessingML, which gives plain paragraphs and tables.

    A note or text box comes right after the paragraph or table that it is attached to.
    """

    def __init__(self, styles: Styles, notes: Mapping[NoteId, Element]) -> None:
        self._styles = styles
        self._unread_notes = dict(notes)
        self.left_out: set[str] = set()
        """The kinds of embedded content that were passed over."""

    def blocks(self, elements: Iterable[Element]) -> Iterator[Block]:
        attached: list[Block] = []
        for block in self._flow(elements, attached):
            yield block
            yield from attached
            attached.clear()
        yield from attached

    def _flow(self, elements: Iterable[Element], attached: list[Block]) -> Iterator[Block]:
        text = ""
        for element in self._find(elements, "p", "tbl"):
            if element.tag == "tbl":
                yield from self._table(element, attached)
                continue
            text += "".join(self._inline(element, attached))
            if text.strip() and element.find("pPr/rPr/del") is None:  # A deleted mark joins two paragraphs.
                yield DocxParagraph(text.strip(), self._styles.role_of(element))
                text = ""
        if text.strip():
            yield DocxParagraph(text.strip())

    def _table(self, table: Element, attached: list[Block]) -> Iterator[Block]:
        rows = [
            list(self._find(row, "tc")) for row in self._find(table, "tr") if row.find("trPr/del") is None
        ]
        if all(len(cells) == 1 for cells in rows):  # One column is a frame around ordinary text.
            for (cell,) in rows:
                yield from self._flow(cell, attached)
            return
        texts = [[self._cell_text(cell, attached) for cell in cells] for cells in rows]
        if lines := tuple(_CELL_SEPARATOR.join(cells).strip() for cells in texts if any(cells)):
            yield DocxTable(lines)

    def _cell_text(self, cell: Element, attached: list[Block]) -> str:
        return "\n".join(block.text for block in self._flow(cell, attached))

    def _inline(self, parent: Element, attached: list[Block]) -> Iterator[str]:
        for element in self._accepted(parent):
            if element.tag == "t":
                yield (element.text or "").replace("\xad", "").replace("\r\n", "\n").replace("\r", "\n")
            elif element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag]
            elif element.tag == "txbxContent":
                attached += [_as_aside(block) for block in self.blocks(element)]
            elif element.tag in _NOTE_REFERENCES:
                attached += self._note((_NOTE_REFERENCES[element.tag], element.get("id", "")))
            else:
                yield from self._inline(element, attached)

    def _note(self, note_id: NoteId) -> list[Block]:
        # Each is read once, which also ends a cycle. It gets no number, as that changes with other notes.
        note = self._unread_notes.pop(note_id, None)
        if note is None or not (text := "\n".join(block.text for block in self.blocks(note))):
            return []
        author = f" by {note.get('author')}" if note.get("author") else ""
        return [DocxParagraph(f"{note.tag.capitalize()}{author}: {text}")]

    def _find(self, elements: Iterable[Element], *tags: str) -> Iterator[Element]:
        """The outermost elements with these tags, through wrappers such as content controls."""
        for element in self._accepted(elements):
            if element.tag in tags:
                yield element
            else:
                yield from self._find(element, *tags)

    def _accepted(self, elements: Iterable[Element]) -> Iterator[Element]:
        for element in elements:
            if element.tag in _EMBEDDED:
                self.left_out.add(_EMBEDDED[element.tag])
            elif element.tag == "AlternateContent":  # The same thing, written for several programs.
                with_text = [choice for choice in element if choice.find(".//t") is not None]
                yield from (with_text or element)[:1]
            elif element.tag not in _NOT_TEXT:
                yield element


def _as_aside(block: Block) -> Block:
    """A heading in a text box must not open a section of the text around it."""
    is_heading = isinstance(block, DocxParagraph) and block.role.heading_level is not None
    return DocxParagraph(block.text) if is_heading else block


def read(content: bytes, limits: ReadLimits) -> Reading:
    package = Package(content, limits)
    document = _main_part(package)
    styles = Styles(_related_children(package, document, "styles", "styles"))
    reader = BlockReader(styles, _notes(package, document))
    manuscript = Manuscript(limits)
    _write(manuscript, reader.blocks(package.children(document, "body")))
    manuscript.leave_sections()
    for text in _headers_and_footers(package, document, reader):
        manuscript.add_block(text)
    warnings = [f"embedded {kind} are not read" for kind in sorted(reader.left_out)]
    return manuscript.finish(READER, _title(package), warnings)


def _main_part(package: Package) -> str:
    parts = package.related("", "officeDocument")
    if not parts or package.root_tag(parts[0]) != "document":
        raise Unreadable("corrupt, or not a DOCX file: it holds no Word document")
    return parts[0]


def _related_children(package: Package, source: str, kind: str, root_tag: str) -> Iterator[Element]:
    for part in package.related(source, kind):
        yield from package.children(part, root_tag)


def _notes(package: Package, document: str) -> dict[NoteId, Element]:
    return {
        (note.tag, note.get("id", "")): note
        for kind in ("footnotes", "endnotes", "comments")
        for note in _related_children(package, document, kind, kind)
    }


def _headers_and_footers(package: Package, document: str, reader: BlockReader) -> list[str]:
    """Each text once, though it is usually repeated for first, odd and even pages."""
    texts = [
        block.text
        for kind, root_tag in (("header", "hdr"), ("footer", "ftr"))
        for block in reader.blocks(_related_children(package, document, kind, root_tag))
    ]
    return [text for text in dict.fromkeys(texts) if not text.isdecimal()]  # A page number.


def _title(package: Package) -> str | None:
    properties = _related_children(package, "", "core-properties", "coreProperties")
    return next((real_title(field.text or "") for field in properties if field.tag == "title"), None)


def _write(manuscript: Manuscript, blocks: Iterable[Block]) -> None:
    for are_short_items, run in groupby(blocks, key=_is_short_item):
        if are_short_items:  # Alone, each would say too little to be found.
            for items in _packed(map(_as_written, run)):
                manuscript.add_block(items)
        else:
            for block in run:
                _write_block(manuscript, block)


def _write_block(manuscript: Manuscript, block: Block) -> None:
    if isinstance(block, DocxTable):
        header = block.rows[0] if len(block.rows[0]) <= _TABLE_HEADER_CHARS_MAX else None
        for index, rows in enumerate(_packed(block.rows)):
            manuscript.add_block(rows, table_header=header if index else None)
    elif block.role.heading_level is not None and len(block.text) <= HEADING_CHARS_MAX:
        manuscript.add_heading(block.text, block.role.heading_level)
    else:
        manuscript.add_block(_as_written(block))


def _is_short_item(block: Block) -> bool:
    if isinstance(block, DocxTable) or block.role.heading_level is not None:
        return False
    return block.role.list_level is not None and len(block.text) <= _SHORT_ITEM_CHARS_MAX


def _as_written(block: Block) -> str:
    """Every list item gets a dash: a number would change whenever an item above it came or went."""
    if isinstance(block, DocxParagraph) and block.role.list_level is not None:
        return f"{'  ' * block.role.list_level}- {block.text}"
    return block.text


def _packed(lines: Iterable[str]) -> Iterator[str]:
    """As many whole lines at a time as fit in a passage."""
    pack = ""
    for line in lines:
        if pack and len(pack) + 1 + len(line) > PASSAGE_CHARS_MAX:
            yield pack
            pack = ""
        pack = f"{pack}\n{line}" if pack else line
    yield pack
