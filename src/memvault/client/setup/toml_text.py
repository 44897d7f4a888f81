"""Adding and removing one TOML table, leaving every other line and every comment as it is."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

from memvault.errors import Unreadable

Name = tuple[str, ...]


class _Statement(NamedTuple):
    text: str
    table: tuple[str, ...]
    """The table that it opens, or that it stands in."""
    keys: frozenset[str]
    """Empty for a comment or a blank line."""


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid TOML ({error})") from None


def table(text: str, name: Name) -> Any:
    found: Any = parse(text)
    for key in name:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def set_values(text: str, name: Name, values: Mapping[str, str | list[str]]) -> str:
    """Other keys of that table stay."""
    present = table(text, name)
    wanted = {**(present if isinstance(present, dict) else {}), **values}
    if present == wanted:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = "".join(f"{key} = {_literal(value)}{newline}" for key, value in values.items())
    last_newline = newline if text and not text.endswith("\n") else ""
    statements = _statements(text + last_newline)
    if any(old.table == name for old in statements):
        kept = (old for old in statements if not (old.table == name and old.keys & values.keys()))
        edited = "".join(old.text + lines * (old.table == name and _is_header(old.text)) for old in kept)
    else:
        edited = f"{text}{last_newline}{newline if text else ''}[{'.'.join(name)}]{newline}{lines}"
    # Ending as it did lets removal give back the same bytes.
    return _checked(edited.removesuffix(last_newline), name, wanted)


def remove_value(text: str, name: Name, key: str) -> str:
    """The table goes with its last key."""
    wanted = {other: value for other, value in table(text, name).items() if other != key}
    if not wanted:
        return remove_table(text, name)
    kept = (old.text for old in _statements(text) if not (old.table == name and key in old.keys))
    return _checked("".join(kept), name, wanted)


def remove_table(text: str, name: Name) -> str:
    edited = ""
    for statement in _statements(text):
        if not (statement.table[: len(name)] == name and statement.keys):
            edited += statement.text
        elif _is_header(statement.text) and edited.replace("\r", "").endswith("\n\n"):
            edited = edited.removesuffix("\n").removesuffix("\r")  # The blank line that came with the table.
    if not text.endswith("\n"):
        edited = edited.removesuffix("\n").removesuffix("\r")
    return _checked(edited, name, None)


def _statements(text: str) -> list[_Statement]:
    """A statement ends at the first line with which it parses, so a value may span lines."""
    statements = []
    pending = ""
    current: tuple[str, ...] = ()
    *lines, last = text.split("\n")
    for line in [*(f"{line}\n" for line in lines), last]:
        pending += line
        try:
            parsed = tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        if _is_header(pending):
            current = _header_name(parsed)
        statements.append(_Statement(pending, current, frozenset(parsed)))
        pending = ""
    return statements


def _is_header(statement: str) -> bool:
    return statement.lstrip().startswith("[")


def _header_name(parsed: Any) -> tuple[str, ...]:
    if not (isinstance(parsed, dict) and parsed):
        return ()
    [(key, inner)] = parsed.items()
    return (key, *_header_name(inner))


def _literal(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")  # TOML forbids a bare DEL.


def _checked(edited: str, name: Name, wanted: Any) -> str:
    try:
        if table(edited, name) == wanted:
            return edited
    except Unreadable:
        pass
    if len(name) == 1:
        raise Unreadable(f"`{name[0]}` is written inline. Give it a [{name[0]}] table")
    raise Unreadable(f"`{name[0]}` is written inline. Give each entry a [{name[0]}.NAME] table of its own")
