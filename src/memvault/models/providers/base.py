"""What every provider does: turn a prompt into a value of a given shape."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel

from memvault.domain.budget import estimate_tokens
from memvault.domain.errors import MemvaultError, Unavailable

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Prompt:
    instructions: str
    """Ours alone."""
    data: str
    """Stored text, as JSON, so that it cannot pass for instructions."""

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.instructions + self.data)


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Generated(Generic[Shape]):
    value: Shape
    usage: Usage


class ProviderOutage(Unavailable):
    """Every call would fail for now: no connection, a rate limit, an overloaded or misconfigured service."""

    def __init__(self, message: str, retry_after: timedelta | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class LoginExpired(ProviderOutage):
    """The message says how to renew it."""


class ProgramMissing(ProviderOutage):
    """It cannot be started on this machine."""


class BadReply(MemvaultError):
    """This call failed, and another may not: garbage, a refusal, a cut reply or a time-out."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()


class Provider(Protocol):
    """No message of its errors quotes the prompt, the reply or a key."""

    @property
    def version(self) -> str:
        """Provider and model, such as `codex/gpt-5.6-luna`."""

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]: ...
