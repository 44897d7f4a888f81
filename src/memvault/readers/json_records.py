"""The JSON values in a file, whether one a line, pretty-printed or in an array. A bad one spoils no other."""

import json
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

_FIRST_OBJECT = re.compile(r"^([ \t\[]*+)\{(.*)", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"(?:[\s,\[\]\ufeff\0\x1a\x1e]++|```\w*)*")
_TRAILING_COMMA = re.compile(r"""("(?:[^"\\]++|\\.)*"?)|,(?=\s*+[}\]])""")

# Numbers stay as they are written, so that no id is rounded. Raw tabs and line ends may stand in strings.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


class Record(NamedTuple):
    lines: tuple[int, int]
    value: object
    is_valid: bool = True


def read_records(text: str) -> Iterator[Record]:
    line = 1
    for start, end in pairwise(chain([0], _record_starts(text), [len(text)])):
        records = list(_records_in(text[start:end], line))
        if records and not records[-1].is_valid:
            records = list(_records_in(_TRAILING_COMMA.sub(r"\1", text[start:end]), line))
        yield from records
        line += text.count("\n", start, end)


def _record_starts(text: str) -> Iterator[int]:
    """Where reading can start afresh: at a line that opens an object no deeper than the first one."""
    if first := _FIRST_OBJECT.search(text):
        is_pretty_printed = not first[2].rstrip(", \t").endswith("}")
        depth = f"{{0,{len(first[1])}}}+" if is_pretty_printed else "*+"
        for opening in re.finditer(rf"^[ \t\ufeff]{depth}\{{", text, re.MULTILINE):
            yield opening.start()


def _records_in(chunk: str, line: int) -> Iterator[Record]:
    position = 0
    while (start := _next_value(chunk, position)) < len(chunk):
        first_line = line + chunk.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(chunk, start)
        except (ValueError, RecursionError):
            yield Record((first_line, first_line + chunk[start:].rstrip().count("\n")), None, is_valid=False)
            return
        line = first_line + chunk.count("\n", start, position)
        yield Record((first_line, line), value)


def _next_value(chunk: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(chunk, position)
    return gap.end() if gap else position
