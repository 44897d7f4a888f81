"""What every provider does: turn a prompt into a value of a given shape, or raise one of these errors."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from memvault.errors import MemvaultError, Unavailable
from memvault.text.strings import estimate_tokens

Shape = TypeVar("Shape", bound=BaseModel)

JsonSchema = dict[str, Any]

# Services refuse bounds and defaults. The reply is still validated against the whole shape.
_PORTABLE_KEYWORDS = ("type", "description", "enum", "const")


@dataclass(frozen=True)
class Prompt:
    """What a model is sent."""

    instructions: str
    """Ours alone."""
    data: str
    """Stored text, as JSON, so that it cannot pass for instructions."""

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.instructions + self.data)


@dataclass(frozen=True)
class Usage:
    """The tokens that a call spent."""

    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Generated(Generic[Shape]):
    """A model's reply in the shape that was asked for, and what it cost."""

    value: Shape
    usage: Usage


class ProviderOutage(Unavailable):
    """Every call would fail for now: no connection, a rate limit, an overloaded or misconfigured service."""

    def __init__(self, message: str, retry_after: timedelta | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class LoginExpired(ProviderOutage):
    """The service does not accept the login. The message says how to renew it."""


class ProgramMissing(ProviderOutage):
    """The agent's program cannot be started on this machine."""


class BadReply(MemvaultError):
    """This call failed, and another may not: garbage, a refusal, a cut reply or a time-out."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()


class Provider(Protocol):
    """A generative model. No message of its errors quotes the prompt, the reply or a key."""

    @property
    def version(self) -> str:
        """Provider and model, such as `codex/gpt-5.6-luna`."""

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]: ...


def strict_schema(shape: type[BaseModel]) -> JsonSchema:
    """The subset of JSON Schema that every service's strict mode accepts. The shape must not be recursive."""
    schema = shape.model_json_schema()
    return {"title": shape.__name__, **_strict(schema, schema.get("$defs", {}))}


def _strict(node: JsonSchema, definitions: dict[str, JsonSchema]) -> JsonSchema:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    strict = {keyword: node[keyword] for keyword in _PORTABLE_KEYWORDS if keyword in node}
    if "anyOf" in node:
        strict["anyOf"] = [_strict(option, definitions) for option in node["anyOf"]]
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if "properties" in node:
        properties = {name: _strict(value, definitions) for name, value in node["properties"].items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict
