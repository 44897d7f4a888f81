"""Reading an edited page: the memories that it shows, and the lines that the owner added.

A memory is a quotation, followed by its block id. Front matter is read as lines like any others, so
however broken it is, no text is lost.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from memvault.features.pages.markup import SEAL, unescaped, wording

VALUE_LABEL = "**Value:**"

_BLOCK_ID = re.compile(r"(?<!\\)\^mem-([0-9a-f]{16})\b")
_QUOTE = re.compile(r"\s*> ?")
_VALUE = re.compile(r"\s*(?:\*\*|__)Value:(?:\*\*|__)(.*)")
# No part runs past the next opening marker or backtracks, however many markers are astray.
_MERGE = re.compile(
    r"^<{7} .*+\n((?:(?!<{7} |\|{7}|={7}\n).*+\n)*+)"
    r"(?:(?!<{7} |={7}\n).*+\n)*+"
    r"={7}\n((?:(?!<{7} |>{7} ).*+\n)*+)>{7} .*+\n?",
    re.MULTILINE,
)
_LINK_TARGET = re.compile(r"\[\[[^\]|]*\|")
_DECORATION = re.compile(r"""^[\s>]*(?:[-+*] )?|["'*_]""")


@dataclass(frozen=True)
class Block:
    memory: str
    text: str
    value: str | None

    @property
    def whole(self) -> str:
        return f"{self.value or ''} {self.text}"


@dataclass(frozen=True)
class ReadPage:
    blocks: list[Block]
    other_lines: list[str]


def sides_of(text: str) -> list[str]:
    """Git leaves both sides of a failed merge in one file."""
    return list(dict.fromkeys(_MERGE.sub(side, text) for side in (r"\1", r"\2")))


def contested_in(sides: list[str]) -> set[str]:
    """Memories that the sides quote differently. Git may put one side's text above the other's id."""
    quotations = Counter(block.memory for block in {b for side in sides for b in read_page(side).blocks})
    return {memory for memory, count in quotations.items() if count > 1} if len(sides) > 1 else set()


def memories_in(text: str) -> list[str]:
    return list(dict.fromkeys(f"mem_{number}" for number in _BLOCK_ID.findall(text)))


def read_page(text: str, text_of: Callable[[str], str] = lambda memory: "") -> ReadPage:
    """`text_of` gives what a memory said, by which a quotation that was cut in two is known for one."""
    page = ReadPage([], [])
    pending: list[str] = []
    for line in text.split("\n"):
        found = _BLOCK_ID.search(line)
        if found is None or line[: found.start()].endswith("#"):  # That is a link to a block.
            pending.append(line)
            continue
        memory = f"mem_{found[1]}"
        pending.append(line[: found.start()])
        start, end = _quotation_in(pending, text_of(memory))
        page.blocks.append(_block(memory, pending[start:end]))
        page.other_lines.extend((*pending[:start], "", *pending[end:]))
        pending = [line[found.end() :]]
    page.other_lines.extend(pending)
    return page


def essence(line: str) -> str:
    """What is left of a line when an editor has requoted it, or Obsidian has updated its links."""
    return wording(_DECORATION.sub("", _LINK_TARGET.sub("[[", unescaped(line))))


def additions(lines: list[str], was_written: Callable[[str], bool]) -> Iterator[str]:
    """Each run of lines that the product did not write."""

    def is_ours(line: str) -> bool:
        return bool(essence(line)) and (bool(SEAL.match(line)) or was_written(line))

    for ours, run in groupby(_without_our_quotations(lines, was_written), is_ours):
        text = "\n".join(line.rstrip() for line in run).strip()
        if not ours and any(map(essence, text.split("\n"))):
            yield text


def _without_our_quotations(lines: list[str], was_written: Callable[[str], bool]) -> Iterator[str]:
    """One that has lost its id may be of a memory that was purged since, and must not come back as a note."""
    for is_quoted, run in groupby(lines, lambda line: bool(_QUOTE.match(line))):
        found = list(run)
        yield from [""] if is_quoted and was_written(_block("", found).whole) else found


def _quotation_in(lines: list[str], said: str) -> tuple[int, int]:
    """The last one. As in Markdown, it runs on to the next blank line."""
    runs: list[tuple[int, int]] = []
    for number, line in enumerate(lines):
        if runs and runs[-1][1] == number and line.strip():
            runs[-1] = runs[-1][0], number + 1
        elif _QUOTE.match(line):
            runs.append((number, number + 1))
    if not runs:
        return len(lines), len(lines)
    own = set(map(essence, said.split("\n"))) - {""}
    first = len(runs) - 1
    while first and not "".join(lines[runs[first - 1][1] : runs[first][0]]).strip():
        earlier = lines[slice(*runs[first - 1])]
        if own.isdisjoint(map(essence, earlier)) and not _VALUE.match(_unquoted(earlier[0])):
            break
        first -= 1
    return runs[first][0], runs[-1][1]


def _block(memory: str, quotation: list[str]) -> Block:
    lines = [_unquoted(line).rstrip() for line in quotation]
    value = _VALUE.match(lines[0]) if lines else None
    text = unescaped("\n".join(lines[1:] if value else lines)).strip()
    return Block(memory, text, unescaped(value[1]).strip() if value else None)


def _unquoted(line: str) -> str:
    quote = _QUOTE.match(line)
    return line[quote.end() :] if quote else line
