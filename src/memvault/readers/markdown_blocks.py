"""The top-level blocks of a Markdown text, as spans that leave none of it out."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memvault.readers.splitting import Span, trim_span


class Block(NamedTuple):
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


def read_blocks(text: str, start: int) -> Iterator[Block]:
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
        yield Block(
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
