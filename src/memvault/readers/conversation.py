"""Conversations: JSON Lines of `{"id", "session", "speaker", "time", "text"}`, and the common variations.

The values may be one a line, pretty-printed or in an array. A bad one spoils no other.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, pairwise
from typing import NamedTuple

from memvault.domain.reading import Locator, Passage, Reading, ReadLimits
from memvault.errors import InvalidInput, Unreadable
from memvault.readers.passages import split_span
from memvault.text.dates import parse_time, writes_day_first
from memvault.text.decoding import decode

READER = "conversation/1"
LINE_WARNINGS_MAX = 20
SEPARATOR = "\n\n"

_FIRST_OBJECT = re.compile(r"^([ \t\[]*+)\{(.*)", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"(?:[\s,\[\]\ufeff\0\x1a\x1e]++|```\w*)*")
_TRAILING_COMMA = re.compile(r"""("(?:[^"\\]++|\\.)*"?)|,(?=\s*+[}\]])""")

# Keys are compared in lower case and without punctuation. The first that is present wins.
_ID_KEYS = ("id", "messageid", "uuid")
_SESSION_KEYS = ("session", "sessionid", "conversationid", "conversation", "threadid")
_SPEAKER_KEYS = ("speaker", "author", "sender", "from", "name", "user", "role")
_TIME_KEYS = ("time", "timestamp", "createdat", "datetime", "date", "ts")
_TEXT_KEYS = ("text", "content", "message", "body")
_KEY_PUNCTUATION = re.compile(r"[\W_]+")

_Fields = dict[str, object]

# Numbers stay as they are written, so that no id is rounded. Raw tabs and line ends may stand in strings.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


class JsonRecord(NamedTuple):
    """One JSON value of a file, and the lines that it stands on."""

    lines: tuple[int, int]
    value: object
    is_valid: bool = True


class _Message(NamedTuple):
    lines: tuple[int, int]
    id: str
    session: str | None
    speaker: str | None
    written_time: str | None
    text: str


class _Faults:
    """What is wrong, line by line: the first few in full, and how many more there are."""

    def __init__(self) -> None:
        self._named: list[str] = []
        self._count = 0

    def add(self, lines: tuple[int, int], fault: str) -> None:
        self._count += 1
        if self._count <= LINE_WARNINGS_MAX:
            first, last = lines
            self._named.append(
                f"line {first}: {fault}" if first == last else f"lines {first}-{last}: {fault}"
            )

    def warnings(self) -> list[str]:
        unnamed = self._count - len(self._named)
        return [*self._named, f"{unnamed} more lines have faults"] if unnamed else self._named


def read(content: bytes, limits: ReadLimits) -> Reading:
    source, decoding_warnings = decode(content)
    faults = _Faults()
    messages = list(_messages(source, faults))
    if not messages and faults.warnings():
        raise Unreadable('no line is a message; each should be a JSON object with a "text"')
    _note_repeated_ids(messages, faults)
    passages = tuple(_passages(messages, faults))
    return Reading(
        reader=READER,
        text=SEPARATOR.join(message.text for message in messages),
        passages=passages,
        warnings=(*decoding_warnings, *faults.warnings()),
    )


def _messages(source: str, faults: _Faults) -> Iterator[_Message]:
    count_by_line: Counter[int] = Counter()
    for record, fields in _objects(source):
        text = _text(fields)
        if text is None:
            faults.add(record.lines, 'skipped, no "text"' if record.is_valid else "skipped, not valid JSON")
            continue
        line = record.lines[0]
        count_by_line[line] += 1
        default_id = f"{line}.{count_by_line[line]}" if count_by_line[line] > 1 else str(line)
        yield _Message(
            lines=record.lines,
            id=_label(fields, _ID_KEYS) or default_id,
            session=_label(fields, _SESSION_KEYS),
            speaker=_label(fields, _SPEAKER_KEYS),
            written_time=_label(fields, _TIME_KEYS),
            text=text,
        )


def _objects(source: str) -> Iterator[tuple[JsonRecord, _Fields]]:
    """Each message's fields, out of any `{"messages": [...]}` or `{"message": {...}}` around them."""
    for record in _records(source):
        fields = _fields(record.value)
        if isinstance(listed := fields.get("messages"), list) and _text(fields) is None:
            session = _label(fields, (*_SESSION_KEYS, "id"))
            yield from ((record, {"threadid": session} | _fields(message)) for message in listed)
        else:
            yield record, _fields(fields.get("message")) | fields


def _fields(value: object) -> _Fields:
    if not isinstance(value, dict):
        return {}
    return {_KEY_PUNCTUATION.sub("", key.lower()): field for key, field in value.items()}


def _label(fields: _Fields, keys: tuple[str, ...]) -> str | None:
    for key in keys:
        value = fields.get(key)
        if isinstance(value, dict):
            value = value.get("name") or value.get("role") or value.get("id")
        if isinstance(value, str) and value.strip():
            return value.strip()
    return None


def _text(fields: _Fields) -> str | None:
    for key in _TEXT_KEYS:
        value = fields.get(key)
        if isinstance(value, str):
            return value
        if isinstance(value, list):  # Chat APIs give a list of parts, of which some are text.
            parts = (part.get("text") if isinstance(part, dict) else part for part in value)
            if texts := [part for part in parts if isinstance(part, str)]:
                return SEPARATOR.join(texts)
    return None


def _note_repeated_ids(messages: list[_Message], faults: _Faults) -> None:
    first_by_id: dict[str, _Message] = {}
    for message in messages:
        first = first_by_id.setdefault(message.id, message)
        if first is not message:
            faults.add(message.lines, f"has the same id as line {first.lines[0]}; both were kept")


def _passages(messages: list[_Message], faults: _Faults) -> Iterator[Passage]:
    day_first = writes_day_first(message.written_time for message in messages if message.written_time)
    offset = 0
    for message in messages:
        locator = Locator(lines=message.lines, message=message.id)
        time = _time(message, day_first, faults)
        for start, end in split_span(message.text, 0, len(message.text)):
            yield Passage(
                start=offset + start,
                end=offset + end,
                locator=locator,
                speaker=message.speaker,
                session=message.session,
                time=time,
            )
        offset += len(message.text) + len(SEPARATOR)


def _time(message: _Message, day_first: bool | None, faults: _Faults) -> datetime | None:
    try:
        return parse_time(message.written_time, day_first=day_first) if message.written_time else None
    except InvalidInput as error:
        faults.add(message.lines, f"kept without a time: {error}")
        return None


def _records(text: str) -> Iterator[JsonRecord]:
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


def _records_in(chunk: str, line: int) -> Iterator[JsonRecord]:
    position = 0
    while (start := _next_value(chunk, position)) < len(chunk):
        first_line = line + chunk.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(chunk, start)
        except (ValueError, RecursionError):
            yield JsonRecord(
                (first_line, first_line + chunk[start:].rstrip().count("\n")), None, is_valid=False
            )
            return
        line = first_line + chunk.count("\n", start, position)
        yield JsonRecord((first_line, line), value)


def _next_value(chunk: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(chunk, position)
    return gap.end() if gap else position
