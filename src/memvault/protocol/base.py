"""What every request is made of, and the description of an operation."""

import re
import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from memvault.domain.contract import Right
from memvault.domain.dates import parse_time
from memvault.domain.errors import InvalidInput
from memvault.domain.value import Value

DEFAULT_WORKSPACE = "default"
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def well_formed(value: Any) -> Any:
    """A lone surrogate cannot be encoded, so it becomes the replacement character."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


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


WELL_FORMED = BeforeValidator(well_formed)
NOT_BLANK = AfterValidator(_not_blank)
Line = Annotated[str, StringConstraints(max_length=16_000), WELL_FORMED, NOT_BLANK]
Name = Annotated[str, StringConstraints(max_length=200), WELL_FORMED, AfterValidator(_name)]
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Moment = Annotated[AwareDatetime, BeforeValidator(_moment)]
Position = Annotated[int, Field(ge=0, lt=2**62)]


class Request(Value):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns about a body whose schema is deferred.


class WorkspaceRequest(Request):
    workspace: Name = DEFAULT_WORKSPACE


class WriteRequest(WorkspaceRequest):
    idempotency_key: Name = Field(default_factory=lambda: secrets.token_hex(16))
    """A request that is sent again with the same key is carried out once."""


class Reply(Value):
    # An older client must be able to read a newer server.
    model_config = ConfigDict(extra="ignore")


class ErrorDetail(Reply):
    code: str
    message: str


class ErrorReply(Reply):
    error: ErrorDetail


RequestT = TypeVar("RequestT", bound=Request)
ReplyT = TypeVar("ReplyT", bound=Value)


@dataclass(frozen=True)
class Operation(Generic[RequestT, ReplyT]):
    group: str
    """The module of `memvault.app` that carries it out."""
    method: Literal["GET", "POST"]
    path: str
    right: Right
    request: type[RequestT]
    reply: type[ReplyT]
    summary: str


def describe_problems(problems: Sequence[Any]) -> str:
    """Name each field and its fault, and leave the value out: it may be content."""
    lines = []
    for problem in problems:
        field = ".".join(str(part) for part in problem["loc"]) or "request"
        lines.append(f"{field}: {problem['msg'].removeprefix('Value error, ')}")
    return str(well_formed("; ".join(lines[:10])))


@contextmanager
def checked_input() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InvalidInput(describe_problems(error.errors())) from None
