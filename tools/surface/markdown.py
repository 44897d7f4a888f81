"""The parts that the reference pages share."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from tools.surface.model import Schema, Surface

_NOTICE = "<!-- Written by `make reference`. Change the source, not this page. -->"
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}


def page(title: str, *blocks: str) -> str:
    return "\n\n".join(filter(None, (_NOTICE, f"# {title}", *blocks))) + "\n"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(prose(cell).replace("|", r"\|") for cell in row) for row in rows]
    top = [f"| {' | '.join(heads)} |", "|---" * len(heads) + "|"]
    return "\n".join(top + [f"| {line} |" for line in lines]) if lines else ""


def prose(text: str) -> str:
    """On one line, and with nothing that would pass for HTML."""
    return re.sub(r"(`[^`]*`)|<", lambda match: match[1] or r"\<", " ".join(text.split()))


def code(*values: Any) -> str:
    return ", ".join(f"`{value if isinstance(value, str) else json.dumps(value)}`" for value in values)


def default_of(schema: Schema) -> str:
    return "" if schema.get("default") in (None, [], "") else code(schema["default"])


def values_of(schema: Schema, surface: Surface) -> str:
    """What a field takes, in a few words."""
    shown = (_values(each, surface) for each in surface.alternatives(schema) if each.get("type") != "null")
    return " or ".join(dict.fromkeys(shown))


def _values(schema: Schema, surface: Surface) -> str:
    if "enum" in schema:
        return code(*schema["enum"])
    if "items" in schema:
        return f"list of {values_of(schema['items'], surface)}"
    kind = {"date-time": "time", "path": "path"}.get(schema.get("format", ""), schema.get("type", "any"))
    bounds = [f"{word} {schema[bound]:,.10g}" for bound, word in _BOUNDS.items() if bound in schema]
    return f"{kind} {', '.join(bounds)}".strip()
