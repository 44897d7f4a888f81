"""Changing a JSON file so that whatever keeps its value also keeps its spelling and layout."""

import json
import re
from typing import Any, NamedTuple

from memvault.errors import Unreadable

_SPACE = re.compile(r"\s*")
_INDENT = re.compile(r"\n([ \t]+)")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    lead: str
    key: str | None
    label: str
    """The key and its colon as they were written. Empty in an array."""
    value: str


def parse(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    if not isinstance(document, dict):
        raise Unreadable("it does not hold a JSON object")
    return document


def rewrite(text: str, wanted: dict[str, Any]) -> str:
    """The text with the fewest changes that means `wanted`; the empty text if nothing is left."""
    if parse(text) == wanted:
        return text
    if not wanted:
        return ""
    indent = found[1] if (found := _INDENT.search(text)) else "  "
    if not (body := text.strip()):
        return _dumped(wanted, "\n", indent) + "\n"
    return text.replace(body, _patched(body, wanted, "\r\n" if "\r\n" in text else "\n", indent), 1)


def _patched(source: str, wanted: Any, lead: str, indent: str) -> str:
    present = json.loads(source)
    if present == wanted:
        return source
    if not (present and wanted and isinstance(wanted, dict | list) and type(present) is type(wanted)):
        return _dumped(wanted, lead, indent)
    members = _members(source)
    new_lead = members[-1].lead
    pieces = []
    if isinstance(wanted, dict):
        for member in members:
            if member.key in wanted:
                value = _patched(member.value, wanted[member.key], member.lead, indent)
                pieces.append(member.lead + member.label + value)
        for key in (key for key in wanted if key not in present):
            pieces.append(f"{new_lead}{json.dumps(key)}: {_dumped(wanted[key], new_lead, indent)}")
    else:
        for item in wanted:
            kept = members[list(present).index(item)] if item in present else None
            pieces.append(kept.lead + kept.value if kept else new_lead + _dumped(item, new_lead, indent))
    closing = source[len(source[:-1].rstrip()) :]
    return source[0] + ",".join(pieces) + closing


def _members(source: str) -> list[_Member]:
    members = []
    position = 0
    while position < len(source) - 1:
        start = value_start = _after_space(source, position + 1)
        key = None
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(source, start)
            value_start = _after_space(source, _after_space(source, key_end) + 1)
        _, end = _DECODER.raw_decode(source, value_start)
        lead, label = source[position + 1 : start], source[start:value_start]
        members.append(_Member(lead, key, label, source[value_start:end]))
        position = _after_space(source, end)
    return members


def _after_space(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def _dumped(value: Any, lead: str, indent: str) -> str:
    return json.dumps(value, indent=indent).replace("\n", lead) if "\n" in lead else json.dumps(value)
