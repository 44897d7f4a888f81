"""A service's complaint as an error of ours. Its words are read but never repeated: they may quote a key."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from memvault.domain.errors import MemvaultError
from memvault.models.providers.base import BadReply, LoginExpired, ProviderOutage, Usage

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
