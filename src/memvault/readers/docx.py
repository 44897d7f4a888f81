"""Reads a Word document as paragraphs, lists and tables under their headings."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from memvault.domain.errors import Unreadable
from memvault.domain.limits import ReadLimits
from memvault.domain.reading import PASSAGE_CHARS_MAX, Reading
from memvault.readers.docx_blocks import Block, BlockReader, NoteId, Paragraph, Table
from memvault.readers.docx_package import Package
from memvault.readers.docx_styles import Styles
from memvault.readers.manuscript import Manuscript
from memvault.readers.outline import HEADING_CHARS_MAX
from memvault.readers.titles import real_title

READER = "docx/1"

_SHORT_ITEM_CHARS_MAX = 160
_TABLE_HEADER_CHARS_MAX = PASSAGE_CHARS_MAX // 2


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
    if isinstance(block, Table):
        header = block.rows[0] if len(block.rows[0]) <= _TABLE_HEADER_CHARS_MAX else None
        for index, rows in enumerate(_packed(block.rows)):
            manuscript.add_block(rows, table_header=header if index else None)
    elif block.role.heading_level is not None and len(block.text) <= HEADING_CHARS_MAX:
        manuscript.add_heading(block.text, block.role.heading_level)
    else:
        manuscript.add_block(_as_written(block))


def _is_short_item(block: Block) -> bool:
    if isinstance(block, Table) or block.role.heading_level is not None:
        return False
    return block.role.list_level is not None and len(block.text) <= _SHORT_ITEM_CHARS_MAX


def _as_written(block: Block) -> str:
    """Every list item gets a dash: a number would change whenever an item above it came or went."""
    if isinstance(block, Paragraph) and block.role.list_level is not None:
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
