"""What holds whichever service answers: no secret goes out, no unchecked reply comes in, all is counted.

A service's complaint becomes an error of ours. Its words are read but never repeated: they may quote a key.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

from pydantic import ValidationError

from memvault.errors import MemvaultError
from memvault.models.providers.base import (
    BadReply,
    Generated,
    JsonSchema,
    LoginExpired,
    Prompt,
    ProviderOutage,
    Shape,
    Usage,
    strict_schema,
)
from memvault.text.secrets.finding import mask_secrets
from memvault.text.strings import estimate_tokens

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


_FENCE = re.compile(r"^```\w*[ \t]*\n(.*)```", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Completion:
    """A model's reply as it came."""

    text: str
    usage: Usage
    """Zero where the service reports none."""


class ModelService(Protocol):
    """One way to reach a model. It raises the errors of `Provider`."""

    @property
    def version(self) -> str: ...

    def complete(self, prompt: Prompt, schema: JsonSchema) -> Completion: ...


@dataclass(frozen=True)
class Guarded:
    """The provider that a service becomes, once its prompts are masked and its replies checked."""

    service: ModelService

    @property
    def version(self) -> str:
        return self.service.version

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]:
        prompt = Prompt(prompt.instructions, _masked_data(prompt.data))
        schema = strict_schema(shape)
        sent_tokens = estimate_tokens(prompt.instructions + prompt.data + json.dumps(schema))
        try:
            completion = self.service.complete(prompt, schema)
        except BadReply as failure:
            failure.usage = _or_estimated(failure.usage, sent_tokens, 0)
            raise
        usage = _or_estimated(completion.usage, sent_tokens, estimate_tokens(completion.text))
        try:
            return Generated(shape.model_validate_json(_unwrapped(completion.text)), usage)
        except ValidationError as error:
            fault = error.errors()[0]["type"]  # The error's text and place could quote the reply.
            raise BadReply(f"The model's reply is not a valid {shape.__name__} ({fault}).", usage) from None


def _masked_data(data: str) -> str:
    """Masks each string by itself, since JSON's escapes hide the quotes and line ends around a secret."""
    try:
        document = json.loads(data)
    except ValueError:
        return mask_secrets(data)
    masked = _masked(document)
    return data if masked == document else json.dumps(masked, ensure_ascii=False)


def _masked(node: Any) -> Any:
    match node:
        case str():
            return mask_secrets(node)
        case list():
            return [_masked(item) for item in node]
        case dict():
            return {mask_secrets(name): _masked(value) for name, value in node.items()}
    return node


def _unwrapped(text: str) -> str:
    """Without the think block and the code fence that local models put around their JSON."""
    text = text.strip()
    if not text.startswith("{") and "</think>" in text:
        text = text.partition("</think>")[2].strip()
    fenced = None if text.startswith("{") else _FENCE.search(text)
    return fenced[1] if fenced else text


def _or_estimated(reported: Usage, input_tokens: int, output_tokens: int) -> Usage:
    return Usage(reported.input_tokens or input_tokens, reported.output_tokens or output_tokens)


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
