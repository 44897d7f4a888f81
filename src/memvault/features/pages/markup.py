"""The Markdown of a page: its text, its name and its seal, and reading an edited page back.

Stored text stays text: no link, embed, tag, HTML, formula or plugin's code comes of it. Lists and tables keep
their shape, since they can fetch and run nothing. A memory is a quotation, followed by its block id.
"""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import yaml

from memvault.folders import without_controls
from memvault.text.file_names import FileNames, safe_name

_ACTIVE = re.compile(
    r"""[\\`*\[\]<$~^]
    | (?<![^\W_])_ | _(?![^\W_])        # Emphasis, but not snake_case
    | (?<!\w)\# | &(?=\#?\w+;)          # Tags and headings; entities
    | (?<=[<%])% | =(?==)               # Templates and comments; highlights
    | (?<![\w-])>                       # Quotations
    | ^[-=](?=[-= \t]*$)                # Rules, and underlined headings
    """,
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


HOME = "Home.md"
AGENT_RULES = "AGENTS.md"
CONTRACTS = "System/Contracts.md"
POLICIES = "System/Policies.md"
AUDIT_LOG = "System/Audit log.md"
WORKSPACES = "Workspaces"

_RESERVED = re.compile(r"[\[\]#^`$·]|%(?=%)")
_READ_AS_ORDERS = re.compile(r"(?i)(?:(?<=/)|^)(agents(?:\.override)?|claude(?:\.local)?|gemini)\s*$")
"""Coding agents obey a file of such a name."""

ID_CHARS, CHECKSUM_CHARS = 12, 8
SEAL = re.compile(rf"""^\s*memvault: *["']?p([0-9a-f]{{{ID_CHARS}}})-([0-9a-f]{{{CHECKSUM_CHARS}}})""", re.M)
_SEARCHED_CHARS = 8_000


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


def escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", without_controls(text))


def unescaped(markdown: str) -> str:
    return _ESCAPE.sub(r"\1", markdown)


def inline(text: str) -> str:
    return escaped(" ".join(text.split()))


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def wording(text: str) -> str:
    """Equal for texts that differ only as editors and Git make them differ."""
    return " ".join(unicodedata.normalize("NFC", without_controls(text)).split())


def block_id(memory_id: str) -> str:
    return "^" + memory_id.replace("_", "-")


def link(path: str, memory_id: str | None = None, shown: str | None = None) -> str:
    """A wikilink has no escapes, so `shown` must be the product's own words, or part of a page's path."""
    target = path.removesuffix(".md")
    block = f"#{block_id(memory_id)}" if memory_id else ""
    return f"[[{target}{block}|{shown or target.rpartition('/')[2]}]]"


def words(name: str) -> str:
    return name.replace("_", " ")


class PageNames:
    """Names that are safe on every file system and inside a wikilink, and of which no two are alike.

    Of things with one name, the first to be asked for keeps it.
    """

    def __init__(self) -> None:
        self._names = FileNames()
        self._given: dict[tuple[Hashable, str], str] = {}

    def copy(self) -> "PageNames":
        twin = PageNames()
        twin._names, twin._given = self._names.copy(), self._given.copy()
        return twin

    def of(self, thing: Hashable, label: str) -> str:
        """A path without `.md`. The label's slashes become folders."""
        if (thing, label) not in self._given:
            name = _READ_AS_ORDERS.sub(r"\1 (page)", _RESERVED.sub("_", label).rstrip("/. "))
            self._given[thing, label] = str(self._names.file(f"{name or '_'}.md")).removesuffix(".md")
        return self._given[thing, label]


def flat(name: str) -> str:
    return name.replace("/", "_")


def is_plain_name(name: str) -> bool:
    """Whether a folder can have just this name."""
    return PageNames().of(name, flat(name)) == name == safe_name(name)


def part_path(stem: str, number: int) -> str:
    """No name holds this dot, so a later part is never taken for another page."""
    return f"{stem}.md" if number == 1 else f"{stem} · {number}.md"


def workspace_folder_of(path: str) -> str | None:
    top, *rest = path.split("/")
    return rest[0] if top == WORKSPACES and len(rest) > 1 else None


class PageSeal(NamedTuple):
    """The line of front matter that says which page this is, with a checksum of the whole.

    So a page shows by itself whether it was edited, whichever machine wrote it and however it came here.
    """

    page: str
    checksum: str
    is_intact: bool


def sealed_page(page_id: str, properties: Mapping[str, object], body: str) -> str:
    fields = yaml.safe_dump(dict(properties), sort_keys=False, allow_unicode=True, width=1_000)
    before, after = f"---\n{fields}memvault: p{page_id}-", f"\n---\n\n{body}\n"
    return before + _checksum(before + after) + after


def seal_of(text: str) -> PageSeal | None:
    found = SEAL.search(text, 0, _SEARCHED_CHARS)
    if found is None:
        return None
    return PageSeal(found[1], found[2], found[2] == _checksum(text[: found.start(2)] + text[found.end(2) :]))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode(errors="replace")).hexdigest()[:CHECKSUM_CHARS]


@dataclass(frozen=True)
class MemoryBlock:
    """A memory's quotation, as it stands on a page."""

    memory: str
    text: str
    value: str | None

    @property
    def whole(self) -> str:
        return f"{self.value or ''} {self.text}"


@dataclass(frozen=True)
class ParsedPage:
    """The memories that a page shows, and all its other lines.

    Front matter is read as lines like any others, so however broken it is, no text is lost.
    """

    blocks: list[MemoryBlock]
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


def read_page(text: str, text_of: Callable[[str], str] = lambda memory: "") -> ParsedPage:
    """`text_of` gives what a memory said, by which a quotation that was cut in two is known for one."""
    page = ParsedPage([], [])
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


def _block(memory: str, quotation: list[str]) -> MemoryBlock:
    lines = [_unquoted(line).rstrip() for line in quotation]
    value = _VALUE.match(lines[0]) if lines else None
    text = unescaped("\n".join(lines[1:] if value else lines)).strip()
    return MemoryBlock(memory, text, unescaped(value[1]).strip() if value else None)


def _unquoted(line: str) -> str:
    quote = _QUOTE.match(line)
    return line[quote.end() :] if quote else line
