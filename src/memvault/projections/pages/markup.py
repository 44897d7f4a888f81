"""Stored text in Markdown. It stays text: no link, embed, tag, HTML, formula or plugin's code comes of it.

Lists and tables keep their shape, since they can fetch and run nothing.
"""

import re
import unicodedata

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
