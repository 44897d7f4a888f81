"""Turns WordprocessingML into plain paragraphs and tables, with tracked changes as if accepted."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from memvault.readers.docx_styles import Role, Styles

NoteId = tuple[str, str]
"""The kind (`footnote`, `endnote` or `comment`) and the id."""

_CELL_SEPARATOR = " | "
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = frozenset({"del", "moveFrom", "pPr", "rPr", "rt", "sdtPr"})
_NOTE_REFERENCES = {f"{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_EMBEDDED = {"altChunk": "documents", "chart": "charts", "OLEObject": "objects", "relIds": "diagrams"}


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    role: Role = field(default_factory=Role)


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.rows)


Block = Paragraph | Table


class BlockReader:
    """A note or text box comes right after the paragraph or table that it is attached to."""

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
                yield Paragraph(text.strip(), self._styles.role_of(element))
                text = ""
        if text.strip():
            yield Paragraph(text.strip())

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
            yield Table(lines)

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
        return [Paragraph(f"{note.tag.capitalize()}{author}: {text}")]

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
    is_heading = isinstance(block, Paragraph) and block.role.heading_level is not None
    return Paragraph(block.text) if is_heading else block
