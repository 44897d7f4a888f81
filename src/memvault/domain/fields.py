"""Checked field types and bounds for what comes from outside, and errors that name the field at fault."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, StringConstraints, ValidationError

from memvault.domain.statements import EPOCH_PATTERN
from memvault.errors import InvalidInput
from memvault.text.dates import parse_time, within_calendar
from memvault.text.secrets.finding import mask_secrets
from memvault.text.strings import without_surrogates

MIB = 1024 * 1024
QUERY_CHARS_MAX = 8_000
NOTE_CHARS_MAX = 200_000
RESULT_CHARS_MAX = 2_000
RESULTS_MAX = 200
REQUEST_BYTES_MAX = 4 * MIB

VALUE_CHARS_MAX = 500
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def well_formed(value: Any) -> Any:
    return without_surrogates(value) if isinstance(value, str) else value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be empty")
    return value


def _name(value: str) -> str:
    if _CONTROL.search(value):
        raise ValueError("must not hold control characters")
    return unicodedata.normalize("NFC", _not_blank(value).strip())


def _moment(value: Any) -> Any:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, date):
        return datetime.combine(value, time(), UTC)
    try:
        return parse_time(value) if isinstance(value, str) else value
    except InvalidInput as error:
        raise ValueError(str(error)) from None


def _within_calendar(value: datetime) -> datetime:
    try:
        return within_calendar(value)
    except InvalidInput as error:
        raise ValueError(str(error)) from None


WELL_FORMED = BeforeValidator(well_formed)
NOT_BLANK = AfterValidator(_not_blank)
MASKED = AfterValidator(lambda text: mask_secrets(text.strip()))
Line = Annotated[str, StringConstraints(max_length=16_000), WELL_FORMED, NOT_BLANK]
Name = Annotated[str, StringConstraints(max_length=200), WELL_FORMED, AfterValidator(_name)]
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Moment = Annotated[AwareDatetime, BeforeValidator(_moment), AfterValidator(_within_calendar)]
Position = Annotated[int, Field(ge=0, lt=2**62)]
QueryText = Annotated[str, StringConstraints(max_length=QUERY_CHARS_MAX), WELL_FORMED, NOT_BLANK]
NoteText = Annotated[str, StringConstraints(max_length=NOTE_CHARS_MAX), WELL_FORMED, NOT_BLANK]
ValueText = Annotated[str, StringConstraints(max_length=VALUE_CHARS_MAX), WELL_FORMED, NOT_BLANK]


def describe_problems(problems: Sequence[Any]) -> str:
    """Name each field and its fault, and leave the value out: it may be content."""
    lines, holders = [], {tuple(p["loc"][:end]) for p in problems for end in range(len(p["loc"]))}
    for problem in problems:
        if problem["type"] == "too_short" and tuple(problem["loc"]) in holders:
            continue  # A list counts only its valid items.
        field = ".".join(str(part) for part in problem["loc"]) or "request"
        lines.append(f"{field}: {problem['msg'].removeprefix('Value error, ')}")
    return str(well_formed("; ".join(lines[:10])))


@contextmanager
def checked_input() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InvalidInput(describe_problems(error.errors())) from None


def local_path(written: str | os.PathLike[str], within: Path = Path()) -> Path:
    # Unlike `Path.expanduser`, this leaves alone a name that only starts with a tilde.
    return (within / os.path.expanduser(written)).absolute()  # noqa: PTH111


def _names_something(written: Any) -> Any:
    if isinstance(written, str) and (not written or "\0" in written):
        raise ValueError("write a path, or leave the setting out")
    return written


LocalPath = Annotated[Path, BeforeValidator(_names_something), AfterValidator(lambda path: local_path(path))]
EpochText = Annotated[str, StringConstraints(pattern=EPOCH_PATTERN)]
"""When it changes, a client goes through what it keeps."""


Size = Annotated[int, Field(ge=0, lt=2**63)]
