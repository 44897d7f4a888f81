"""Stored text in Markdown. It stays text: no link, embed, tag, HTML, formula or plugin's code comes of it.

Lists and tables keep their shape, since they can fetch and run nothing.

Where pages lie. A name is safe on every file system and inside a wikilink, and no two are alike.

A page's front matter says which page it is, and holds a checksum of the whole.

So a page shows by itself whether it was edited, whichever machine wrote it and however it came here.
"""

import hashlib
import re
import unicodedata
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import yaml

from memvault.text.file_names import FileNames, safe_name

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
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


def escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", _CONTROL.sub("\ufffd", text))


def unescaped(markdown: str) -> str:
    return _ESCAPE.sub(r"\1", markdown)


def inline(text: str) -> str:
    return escaped(" ".join(text.split()))


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def wording(text: str) -> str:
    """Equal for texts that differ only as editors and Git make them differ."""
    return " ".join(unicodedata.normalize("NFC", _CONTROL.sub("\ufffd", text)).split())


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
    """Of things with one name, the first to be asked for keeps it."""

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


ELSEWHERE_MARKER = "pages elsewhere"
"""Set once a folder outside the home has been synced."""


class Seal(NamedTuple):
    page: str
    checksum: str
    is_intact: bool


def sealed_page(page_id: str, properties: Mapping[str, object], body: str) -> str:
    fields = yaml.safe_dump(dict(properties), sort_keys=False, allow_unicode=True, width=1_000)
    before, after = f"---\n{fields}memvault: p{page_id}-", f"\n---\n\n{body}\n"
    return before + _checksum(before + after) + after


def seal_of(text: str) -> Seal | None:
    found = SEAL.search(text, 0, _SEARCHED_CHARS)
    if found is None:
        return None
    return Seal(found[1], found[2], found[2] == _checksum(text[: found.start(2)] + text[found.end(2) :]))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode(errors="replace")).hexdigest()[:CHECKSUM_CHARS]
