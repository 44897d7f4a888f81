"""The YAML or TOML block that may open a Markdown file. However broken it is, the file is still read."""

import re
import tomllib
from typing import Any, NamedTuple

import yaml

from memvault.readers.passages import Span

FRONT_MATTER_CHARS_MAX = 64_000

_KEY = r"""["']?(\w[\w .-]{0,60}?)["']?[ \t]*+[:=]"""
_OPENING = re.compile(rf"\s*+(---|\+\+\+)[ \t]*\n(?=(?:[ \t]*+(?:#.*)?\n)*[ \t]*+{_KEY})")
_CLOSING = re.compile(r"^(?:---|\.\.\.|\+\+\+)[ \t]*$", re.MULTILINE)
_FIELD = re.compile(rf"^{_KEY}(.*(?:\n[ \t]*+- .*)*)", re.MULTILINE)
_FIELD_LINES = re.compile(rf"(?:\n*+(?:{_KEY}|[ \t]+\S|(?<!\n\n)- ).*\n?)*")
_BLANK_LINE = re.compile(r"\n[ \t]*+\n")
_WORD_AND_COMMENT = re.compile(r"""(["']?\w++["']?)\s++#\s.*""")

Fields = dict[str, str | list[str]]


class FrontMatter(NamedTuple):
    """The fields that open a file, and where its body starts."""

    fields: Fields
    """Scalars and lists of scalars as they are written, by key in lower case."""
    span: Span
    """Without the fences."""
    body_start: int
    warnings: tuple[str, ...] = ()


class _PlainLoader(yaml.BaseLoader):
    """Leaves every scalar a string, and refuses aliases, which can make a small file enormous."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("alias")
        return super().compose_node(parent, index)


def read_front_matter(text: str) -> FrontMatter:
    opening = _OPENING.match(text, 0, FRONT_MATTER_CHARS_MAX)
    if opening is None:
        return FrontMatter({}, (0, 0), 0)
    start = opening.end()
    closing = _CLOSING.search(text, start)
    if closing is None:
        return _salvage(text, start, "is never closed")
    if closing.start() > FRONT_MATTER_CHARS_MAX:
        return _salvage(text, start, "is too long")

    is_toml = opening[1] == "+++"
    source = text[start : closing.start()]
    try:
        parsed = tomllib.loads(source) if is_toml else yaml.load(source, _PlainLoader)
        fields = _flat_fields(parsed) if isinstance(parsed, dict) else None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        fields = None
    if fields is None:
        return _salvage(text, start, "is not valid TOML" if is_toml else "is not plain, valid YAML")
    return FrontMatter(fields, (start, closing.start()), closing.end())


def _flat_fields(parsed: dict[str, object]) -> Fields:
    fields: Fields = {}
    for key, value in parsed.items():
        if isinstance(value, list):
            fields[key.strip().lower()] = [str(item) for item in value if not isinstance(item, list | dict)]
        elif not isinstance(value, dict):
            fields[key.strip().lower()] = str(value).strip()
    return fields


def _salvage(text: str, start: int, fault: str) -> FrontMatter:
    """Takes the lines that look like fields, and leaves all that follows them to the body."""
    lines = _FIELD_LINES.match(text, start, FRONT_MATTER_CHARS_MAX)
    end = lines.end() if lines else start
    # One odd line must not hide the fields under it: they may say how the file is guarded.
    fence = _CLOSING.search(text, end, FRONT_MATTER_CHARS_MAX)
    if fence and not _BLANK_LINE.search(text, end - 1, fence.start()):
        end = fence.start()
    fields = {key.lower(): _salvage_value(value) for key, value in _FIELD.findall(text, start, end)}
    closing = _CLOSING.match(text, end)
    warning = f"the front matter {fault}; it was read line by line"
    return FrontMatter(fields, (start, end), closing.end() if closing else end, (warning,))


def _salvage_value(written: str) -> str | list[str]:
    value, *items = written.split("\n")
    value = value.strip()
    if commented := _WORD_AND_COMMENT.fullmatch(value):
        value = commented[1]
    if items:
        return [item.strip().removeprefix("-").strip(" \"'") for item in items]
    if value.startswith("[") and not value.startswith("[["):
        return [item.strip(" \"'") for item in value.strip("[]").split(",")]
    return value.strip("\"'")
