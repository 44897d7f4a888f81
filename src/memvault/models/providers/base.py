"""What every provider does: turn a prompt into a value of a given shape.

A Pydantic shape as the subset of JSON Schema that every service's strict mode accepts.

A service's complaint as an error of ours. Its words are read but never repeated: they may quote a key.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from memvault.errors import MemvaultError, Unavailable
from memvault.text.prose import estimate_tokens

Shape = TypeVar("Shape", bound=BaseModel)

JsonSchema = dict[str, Any]

# Services refuse bounds and defaults. The reply is still validated against the whole shape.
_PORTABLE_KEYWORDS = ("type", "description", "enum", "const")

RETRY_AFTER_MAX = timedelta(days=1)

_LOGGED_OUT = re.compile(
    r"not logged in|(log|sign) ?in again|run /login|refresh token|token (has |is )?expired"
)
_NO_QUOTA = re.compile(
    r"insufficient_quota|quota exceeded|credit.balance|billing_not_active|spend.(limit|cap)"
    r"|(?<!not your )usage.limit|(hit|reached) your (?!rate)[\w .]{0,30}limit"
    r"|out of (credits|usage|extra usage)|upgrade to plus"
)
_OVERLOADED = re.compile(r"high demand|at capacity|capacity is unavailable")
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|selected) model|model\b.{0,80}(not found|not exist|not supported)"
)
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long")
# Taken for an outage, one refused text would hold up every job, again and again.
_FILTERED = re.compile(
    r"content.(filter|policy)|usage polic|invalid.prompt|(cyber|bio|misalignment).policy|flagged for"
)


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


def strict_schema(shape: type[BaseModel]) -> JsonSchema:
    """Every property is required and no other is allowed. The shape must not be recursive."""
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


def failure(
    service: str, status: int | None, complaint: str, *, renewal: str, retry_after: timedelta | None = None
) -> MemvaultError:
    """`renewal` says how to log in again. A program may give a complaint without an HTTP `status`."""
    complaint = complaint.lower()
    code = f" (HTTP {status})" if status else ""
    if status == 401 or (status is None and _LOGGED_OUT.search(complaint)):
        return LoginExpired(f"{service} does not accept the login. {renewal}")
    if status == 402 or _NO_QUOTA.search(complaint):
        advice = "Wait for it to renew, add credit, or change `provider.kind`."
        return ProviderOutage(f"The quota for {service} is used up. {advice}", retry_after)
    if status == 429:
        return ProviderOutage(f"{service} is limiting the rate of calls{code}.", retry_after)
    if status == 413 or _TOO_LONG.search(complaint):
        return BadReply("The text does not fit the model's context. Enlarge it, or change `provider.model`.")
    if _FILTERED.search(complaint):
        return refused()
    if (status and (status >= 500 or status == 408)) or _OVERLOADED.search(complaint):
        return ProviderOutage(f"{service} is failing or overloaded{code}.", retry_after)
    if _NO_MODEL.search(complaint):
        return ProviderOutage(f"{service} does not offer that model. Check `provider.model`.")
    return ProviderOutage(f"{service} did not take the call{code}. {_advice(status)}", retry_after)


def _advice(status: int | None) -> str:
    if status is None:
        return "Check the network, and that the program is up to date and works by itself."
    if status < 400:
        return "Redirects are not followed: set `provider.url` to the final address."
    if status == 403:
        return "Check that this login may use `provider.model`."
    if status in (404, 405):
        return "Check `provider.model`, and `provider.url` if it is set."
    return (
        "Check that `provider.model` supports JSON schemas, `provider.reasoning` and `provider.reply_tokens`."
    )


def refused(usage: Usage | None = None) -> BadReply:
    return BadReply("The model refused to answer.", usage)


def cut_short(usage: Usage | None = None) -> BadReply:
    return BadReply(
        "The reply was cut short, by the model's own limits or by `provider.reply_tokens`.", usage
    )


def timed_out(service: str, seconds: float) -> BadReply:
    return BadReply(f"{service} did not answer within {seconds:g} s (setting `provider.timeout_seconds`).")


def too_large(service: str) -> BadReply:
    return BadReply(f"{service} sent a reply that is too large to be an answer.")


def retry_delay(header: str, now: datetime) -> timedelta | None:
    """Reads a Retry-After header, which holds seconds or an HTTP date."""
    delay = None
    with suppress(ValueError, OverflowError):
        delay = timedelta(seconds=float(header))
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header)
        delay = date.replace(tzinfo=date.tzinfo or UTC) - now
    return None if delay is None else min(max(delay, timedelta(0)), RETRY_AFTER_MAX)
