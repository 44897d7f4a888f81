"""What every request is made of, and the description of an operation."""

import secrets
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import (
    ConfigDict,
    Field,
)

from memvault.domain.contract import Right
from memvault.domain.fields import Name
from memvault.domain.value import Value

DEFAULT_WORKSPACE = "default"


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
