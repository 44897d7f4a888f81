"""Markdown notes. Each block is its own passage, so that an edit leaves the other passages as they were."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import zip_longest

from memvault.domain.dates import parse_time
from memvault.domain.errors import InvalidInput
from memvault.domain.limits import ReadLimits
from memvault.domain.reading import PASSAGE_CHARS_MAX, Reading
from memvault.domain.secrets import MASK, mask_secrets
from memvault.readers.decoding import decode
from memvault.readers.front_matter import Fields, read_front_matter
from memvault.readers.markdown_blocks import Block, plain_text, read_blocks
from memvault.readers.outline import HEADING_CHARS_MAX, Outline
from memvault.readers.splitting import PIECE_CHARS_MAX, Span

READER = "markdown/1"
WHOLE_LIST_CHARS_MAX = 600
ITEM_GROUP_CHARS_MIN = 200

_INTRODUCED_KINDS = {"bullet_list", "ordered_list", "fence", "code_block", "table", "blockquote"}
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_TAG = re.compile(r"#(?<!\S#)(?=[\w/-]*[^\W\d])([\w/\u0300-\u036f-]+)")
_WIKILINK = re.compile(r"\[\[([^\[\]|#^\n\\]+)[^\[\]\n]*+\]\]")


def read(content: bytes, limits: ReadLimits) -> Reading:
    text, decoding_warnings = decode(content)
    front = read_front_matter(text)
    blocks = list(read_blocks(text, front.body_start))

    outline = Outline(text)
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


def _add_blocks(outline: Outline, text: str, blocks: list[Block]) -> None:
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


def _add_heading(outline: Outline, block: Block) -> None:
    name = _heading_name(block)
    if name:
        outline.add_heading(block.level, name, block.span)
    # The heading path cannot show all of a link, or of a paragraph that happens to have `---` under it.
    if not name or len(block.prose) > HEADING_CHARS_MAX or "](" in block.prose or "\n" in block.prose:
        outline.add(block.span)


def _heading_name(block: Block) -> str:
    # Masked first, since quotes and backticks are among the signs of a secret.
    return plain_text(mask_secrets(block.prose)[:PASSAGE_CHARS_MAX])


def _introduces(block: Block, following: Block) -> bool:
    ends_in_colon = block.prose.rstrip("*_").endswith((":", "："))
    return block.kind == "paragraph" and ends_in_colon and following.kind in _INTRODUCED_KINDS


def _pieces(block: Block) -> list[Span]:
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


def _marked_prose(blocks: Iterable[Block]) -> Iterator[str]:
    return (block.prose for block in blocks if "#" in block.prose or "[[" in block.prose)


def _wikilinks(prose: str) -> Iterator[str]:
    targets = (target.strip() for target in _WIKILINK.findall(prose))
    return (target for target in targets if target and f"[{target}]" != MASK)
