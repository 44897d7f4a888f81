"""What every request is made of, and the description of an operation."""

import secrets
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from pydantic import ConfigDict, Field

from memvault.domain.contract import Right
from memvault.domain.fields import Moment, Name
from memvault.domain.value import Value, field_descriptions

DEFAULT_WORKSPACE = "default"


class Request(Value):
    """The input of an operation."""

    @classmethod
    def build_now(cls) -> None:
        """For FastAPI, which warns about a deferred body, and describes a query by its fields."""
        for field, description in field_descriptions(cls).items():
            cls.model_fields[field].description = description
        cls.model_config["defer_build"] = False
        cls.model_rebuild()


class WorkspaceRequest(Request):
    """A request that is about one workspace."""

    workspace: Name = DEFAULT_WORKSPACE


class WriteRequest(WorkspaceRequest):
    """A request that writes, and can be sent twice."""

    idempotency_key: Name = Field(default_factory=lambda: secrets.token_hex(16))
    """A request that is sent again with the same key is carried out once."""


class DecisionRequest(WriteRequest):
    """A write that decides on something that the caller was shown."""

    if_unchanged_since: Moment | None = None
    """The `recorded_at` that was shown with its target. If that has changed since, the request is refused."""


class Reply(Value):
    """The output of an operation."""

    # An older client must be able to read a newer server.
    model_config = ConfigDict(extra="ignore")


class ErrorDetail(Reply):
    """An error's kind, and its cause in words."""

    code: str
    message: str


class ErrorReply(Reply):
    """The body of a reply that failed."""

    error: ErrorDetail


RequestT = TypeVar("RequestT", bound=Request)
ReplyT = TypeVar("ReplyT", bound=Value)


@dataclass(frozen=True)
class Operation(Generic[RequestT, ReplyT]):
    """One thing that a vault can be asked. Routes, library methods and dispatch all go by it."""

    handler_module: str
    """The module that carries it out, below `memvault`."""
    method: Literal["GET", "POST"]
    path: str
    right: Right
    request: type[RequestT]
    reply: type[ReplyT]
    summary: str
    outdates_clients: bool = False
    """It may purge or withhold what a client has cached, so the client then goes through its caches."""


class Call(Protocol):
    """Carries out an operation, in this process or on a server."""

    def __call__(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT: ...
