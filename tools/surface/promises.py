"""A surface as the promises that the manual makes of it, and whether a later surface keeps them.

Each line of a snapshot holds words, one for each argument or field:

    limit:integer[1..200]=10    its kinds or values, where it is not text; its bounds; its default
    query!                      it is required
    note?                       it can be null, in a reply

`at` lists what is given by position, and `is` whatever else must stay as it is. A nested object has a line
of its own, under its path. The names of types, and how the code is laid out, are no part of any promise.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from tools.surface.model import Schema, Surface

Promises = dict[str, str]

_TAKES, _GIVES = " takes", " gives"
_PARTS = (" is", " at", _TAKES, _GIVES)
_TEXT = frozenset({"string"})
_TYPES = _TEXT | {"integer", "number", "boolean", "array", "object", "any"}
_WORD = re.compile(r"([^:\[!?=]+)(?::([^\[!?=]+))?(?:\[(.*?)\.\.(.*?)\])?(!?)(\??)(?:=(.*))?")


class Field(NamedTuple):
    """What is promised of one argument or field."""

    name: str
    kinds: frozenset[str]
    least: str
    most: str
    is_required: bool
    can_be_null: bool
    default: str

    @classmethod
    def parse(cls, word: str) -> "Field":
        match = _WORD.fullmatch(word)
        assert match, word
        name, kinds, least, most, required, null, default = match.groups("")
        values = frozenset(kinds.split("|")) if kinds else _TEXT
        return cls(name, values, least, most, bool(required), bool(null), default)

    def __str__(self) -> str:
        parts = (
            self.kinds != _TEXT and f":{'|'.join(sorted(self.kinds))}",
            (self.least or self.most) and f"[{self.least}..{self.most}]",
            self.is_required and "!",
            self.can_be_null and "?",
            self.default and f"={self.default}",
        )
        return self.name + "".join(part for part in parts if part)


def promises_of(surface: Surface) -> Promises:
    promises: Promises = {}
    for name, entry in sorted(surface.entries.items()):
        lines = {
            f"{name} is": " ".join(
                f"{fact}={value}" for fact, value in entry.get("facts", {}).items() if value
            ),
            f"{name} at": " ".join(entry.get("order", ())),
            **dict(_lines(surface, name + _TAKES, [entry.get("takes", {})])),
            **dict(_lines(surface, name + _GIVES, [entry.get("gives", {})])),
        }
        promises |= {line: words for line, words in lines.items() if words} or {name: ""}
    return promises


def without_repeats(promises: Promises) -> Promises:
    """An object that is nested in many places is held once, where its path is shortest."""
    nested = sorted(filter(_path_in, promises), key=lambda line: (_path_in(line).count("."), len(line)))
    first = {promises[line]: line for line in reversed(nested)}
    return {line: words for line, words in promises.items() if not _path_in(line) or first[words] == line}


def breaks(old: Promises, new: Promises) -> list[str]:
    """What a program that was written against `old` would miss."""
    known = {line.rpartition(" ")[0] for line in old if line.endswith(_PARTS)} | old.keys()
    # A line that was empty is not saved, and what is new on it can break a caller too.
    empty = {line: "" for line in new if line.endswith(_PARTS) and line.rpartition(" ")[0] in known}
    return [f"{line}: {each}" for line, words in (empty | old).items() for each in _breaks(line, words, new)]


def _path_in(line: str) -> str:
    return line.partition(f"{_TAKES} ")[2] or line.partition(f"{_GIVES} ")[2]


def _lines(
    surface: Surface, line: str, schemas: list[Schema], within: tuple[Schema, ...] = ()
) -> Iterator[tuple[str, str]]:
    """`schemas` are the alternatives for one place. A type that holds itself is followed once."""
    objects = [each for each in _forms(surface, schemas) if "properties" in each and each not in within]
    names = dict.fromkeys(name for each in objects for name in each["properties"])
    given = {
        name: [each["properties"][name] for each in objects if name in each["properties"]] for name in names
    }
    required = {name for name in names if all(name in each.get("required", ()) for each in objects)}
    fields = (_field(surface, name, given[name], _TAKES in line, name in required) for name in names)
    yield line, " ".join(map(str, fields))
    for name in names:
        nested = f"{line}{'.' if _path_in(line) else ' '}{name}"
        yield from _lines(surface, nested, given[name], (*within, *objects))


def _forms(surface: Surface, schemas: list[Schema]) -> list[Schema]:
    """Each alternative, and after a list those of its items."""
    alternatives = (each for schema in schemas for each in surface.alternatives(schema))
    return [
        form
        for each in alternatives
        for form in (each, *(_forms(surface, [each["items"]]) if each.get("items") else ()))
    ]


def _field(surface: Surface, name: str, schemas: list[Schema], is_input: bool, is_required: bool) -> Field:
    forms = _forms(surface, schemas)
    values = (each.get("enum") or [each.get("const", each.get("type", "any"))] for each in forms)
    kinds = frozenset(str(value) for each in values for value in each)
    if not is_input:  # A reply is sent with all its fields, so defaults say nothing about it.
        return Field(name, kinds - {"null"}, "", "", False, "null" in kinds, "")
    least, most = (
        next((f"{each[bound]:.15g}" for each in forms for bound in bounds if bound in each), "")
        for bounds in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum"))
    )
    default = forms[0].get("default")
    written = default if isinstance(default, str) else json.dumps(default, separators=(",", ":"))
    shown = "" if default in (None, [], ()) or isinstance(default, dict) else written.replace(" ", "_")
    return Field(name, kinds - {"null"}, least, most, is_required, False, shown)


def _breaks(line: str, words: str, new: Promises) -> Iterator[str]:
    if line not in new:
        if words or not any(each.startswith(f"{line} ") for each in new):
            yield "is gone"
    elif _TAKES in line or _GIVES in line:
        before, after = (
            {each.name: each for each in map(Field.parse, w.split())} for w in (words, new[line])
        )
        yield from (f"{name} is gone" for name in before if name not in after)
        for name, now in after.items():
            compare = _input_breaks if _TAKES in line else _reply_breaks
            if now.is_required and not (name in before and before[name].is_required):
                yield f"{name} is now required"
            elif name in before:
                yield from (f"{name} {problem}" for problem in compare(before[name], now))
    elif (
        new[line].split()[: len(words.split())] if line.endswith(" at") else new[line].split()
    ) != words.split():
        yield f"was {words!r}, and is {new[line]!r}"


def _input_breaks(was: Field, now: Field) -> Iterator[str]:
    wider = {"integer"} if "number" in now.kinds else set()
    values = was.kinds - _TYPES if "string" in now.kinds else set()
    if "any" not in now.kinds and (lost := was.kinds - now.kinds - wider - values):
        yield f"no longer takes {', '.join(sorted(lost))}"
    if float(now.least or "-inf") > float(was.least or "-inf") or float(now.most or "inf") < float(
        was.most or "inf"
    ):
        yield "has narrower bounds"
    if not was.is_required and was.default != now.default:
        yield f"defaulted to {was.default or None}, and now to {now.default or None}"


def _reply_breaks(was: Field, now: Field) -> Iterator[str]:
    if lost := was.kinds - now.kinds:
        yield f"is no longer {', '.join(sorted(lost))}"
    if added := (now.kinds - was.kinds) & _TYPES:
        yield f"can now be {', '.join(sorted(added))}"
    if now.can_be_null and not was.can_be_null:
        yield "can now be null"
