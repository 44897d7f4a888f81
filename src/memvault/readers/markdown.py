"""Markdown notes. Each block is its own passage, so that an edit leaves the other passages as they were."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise, zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memvault.domain.reading import PASSAGE_CHARS_MAX, Reading, ReadLimits
from memvault.errors import InvalidInput
from memvault.readers.front_matter import Fields, read_front_matter
from memvault.readers.passages import HEADING_CHARS_MAX, PIECE_CHARS_MAX, Span, TextOutline, trim_span
from memvault.text.dates import parse_time
from memvault.text.decoding import decode
from memvault.text.secrets.finding import MASK, mask_secrets

READER = "markdown/1"
WHOLE_LIST_CHARS_MAX = 600
ITEM_GROUP_CHARS_MIN = 200

_INTRODUCED_KINDS = {"bullet_list", "ordered_list", "fence", "code_block", "table", "blockquote"}
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_TAG = re.compile(r"#(?<!\S#)(?=[\w/-]*[^\W\d])([\w/\u0300-\u036f-]+)")
_WIKILINK = re.compile(r"\[\[([^\[\]|#^\n\\]+)[^\[\]\n]*+\]\]")


class MarkdownBlock(NamedTuple):
    """A top-level block of a Markdown text."""

    kind: str
    """markdown-it's name for it: `paragraph`, `heading`, `bullet_list`, `table`, `fence` and so on."""
    span: Span
    parts: list[Span]
    """A list's items or a table's rows; else the whole span."""
    level: int
    """Of a heading."""
    prose: str
    """Its inline source, without code blocks and HTML blocks."""


# Without the `reference` rule, link definitions and footnotes stay paragraphs instead of vanishing.
_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])
_INLINE_PARSER = MarkdownIt("commonmark", {"html": False})  # So that `List<T>` stays whole.
# Pasted from the web, or typed on a Mac with the Option key still down from the `#`.
_MARKER_AND_NO_BREAK_SPACE = re.compile(r"^( {0,3}(?:#{1,6}|[-*+]|\d{1,9}[.)]))\xa0", re.MULTILINE)


def read(content: bytes, limits: ReadLimits) -> Reading:
    text, decoding_warnings = decode(content)
    front = read_front_matter(text)
    blocks = list(read_blocks(text, front.body_start))

    outline = TextOutline(text)
    outline.add(front.span)
    _add_blocks(outline, text, blocks)

    properties = {key: _joined(value) for key, value in front.fields.items() if value}
    time, date_warnings = _own_time(properties)
    first_h1 = next((_heading_name(block) for block in blocks if block.level == 1), None)
    # Masked while the words around them are known: `password: #x1y2` holds no tag.
    prose = _CODE_SPAN.sub("``", mask_secrets("\n".join(_marked_prose(blocks))))
    return Reading(
        reader=READER,
        text=text,
        passages=outline.finish(),
        title=properties.get("title") or first_h1 or None,
        time=time,
        properties=properties,
        tags=(*_listed_tags(front.fields), *_TAG.findall(prose)),
        links=tuple(_wikilinks(mask_secrets(text[slice(*front.span)]) + "\n" + prose)),
        warnings=(*decoding_warnings, *front.warnings, *date_warnings),
    )


def read_blocks(text: str, start: int) -> Iterator[MarkdownBlock]:
    """The blocks of `text[start:]`. Each runs up to the next, so no line falls between them."""
    line_starts = [start, *(line_end.end() for line_end in re.compile("\n").finditer(text, start))]
    tokens = _BLOCK_PARSER.parse(_MARKER_AND_NO_BREAK_SPACE.sub(r"\1 ", text[start:]))

    def start_of(token: Token) -> int:
        return line_starts[token.map[0]] if token.map else start

    openings = [index for index, token in enumerate(tokens) if token.level == 0 and token.nesting >= 0]
    for first, following in pairwise([*openings, len(tokens)]):
        opening, *inside = tokens[first:following]
        end = start_of(tokens[following]) if following < len(tokens) else len(text)
        part_starts = [start_of(token) for token in inside if _opens_part(opening, token)]
        kind = opening.type.removesuffix("_open")
        yield MarkdownBlock(
            kind=kind,
            span=trim_span(text, start_of(opening), end),
            parts=[trim_span(text, *part) for part in pairwise([start_of(opening), *part_starts[1:], end])],
            level=int(opening.tag[1]) if kind == "heading" else 0,
            prose="\n".join(token.content for token in inside if token.type == "inline"),
        )


def plain_text(inline_source: str) -> str:
    """What a reader sees of one line of Markdown: no emphasis marks, backticks or link targets."""
    pieces = _INLINE_PARSER.parseInline(inline_source)[0].children or []
    return " ".join("".join(" " if "break" in piece.type else piece.content for piece in pieces).split())


def _opens_part(block: Token, token: Token) -> bool:
    if block.type == "table_open":
        return token.type == "tr_open"
    return token.type == "list_item_open" and token.level == 1 and block.type != "blockquote_open"


def _add_blocks(outline: TextOutline, text: str, blocks: list[MarkdownBlock]) -> None:
    lead_in_start: int | None = None
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind == "heading":
            _add_heading(outline, block)
        elif following and _introduces(block, following):
            lead_in_start = block.span[0]
        elif block.kind != "hr":
            (start, end), *rest = _pieces(block)
            outline.add((start if lead_in_start is None else lead_in_start, end))
            header_row = _first_line(text, block.span) if rest and block.kind == "table" else None
            for piece in rest:
                outline.add(piece, header_row)
            lead_in_start = None


def _add_heading(outline: TextOutline, block: MarkdownBlock) -> None:
    name = _heading_name(block)
    if name:
        outline.add_heading(block.level, name, block.span)
    # The heading path cannot show all of a link, or of a paragraph that happens to have `---` under it.
    if not name or len(block.prose) > HEADING_CHARS_MAX or "](" in block.prose or "\n" in block.prose:
        outline.add(block.span)


def _heading_name(block: MarkdownBlock) -> str:
    # Masked first, since quotes and backticks are among the signs of a secret.
    return plain_text(mask_secrets(block.prose)[:PASSAGE_CHARS_MAX])


def _introduces(block: MarkdownBlock, following: MarkdownBlock) -> bool:
    ends_in_colon = block.prose.rstrip("*_").endswith((":", "："))
    return block.kind == "paragraph" and ends_in_colon and following.kind in _INTRODUCED_KINDS


def _pieces(block: MarkdownBlock) -> list[Span]:
    """A short list or table whole; a long one in groups of items or rows that can stand alone."""
    start, end = block.span
    if end - start <= (PIECE_CHARS_MAX if block.kind == "table" else WHOLE_LIST_CHARS_MAX):
        return [block.span]
    groups = block.parts[:1]
    for part_start, part_end in block.parts[1:]:
        group_start, group_end = groups[-1]
        if group_end - group_start < ITEM_GROUP_CHARS_MIN and part_end - group_start <= PIECE_CHARS_MAX:
            groups[-1] = group_start, part_end
        else:
            groups.append((part_start, part_end))
    return groups


def _first_line(text: str, span: Span) -> str:
    return " ".join(text[slice(*span)].partition("\n")[0].split())


def _joined(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _own_time(properties: dict[str, str]) -> tuple[datetime | None, tuple[str, ...]]:
    written = properties.get("date") or properties.get("created")
    try:
        return (parse_time(written) if written else None), ()
    except InvalidInput as error:
        return None, (f"the date in the front matter was ignored: {error}",)


def _listed_tags(fields: Fields) -> list[str]:
    listed = fields.get("tags") or fields.get("tag") or []
    if isinstance(listed, str):
        listed = listed.split("," if "," in listed else None)
    return [name for tag in listed if (name := tag.strip().lstrip("#"))]


def _marked_prose(blocks: Iterable[MarkdownBlock]) -> Iterator[str]:
    return (block.prose for block in blocks if "#" in block.prose or "[[" in block.prose)


def _wikilinks(prose: str) -> Iterator[str]:
    targets = (target.strip() for target in _WIKILINK.findall(prose))
    return (target for target in targets if target and f"[{target}]" != MASK)
