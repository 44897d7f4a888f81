"""The provider as jobs use it: within the day's budget, counted, and left alone during an outage."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from pydantic import AwareDatetime

from memvault.core.vault.tasks import VerifyQuestion
from memvault.core.vault.vault import OpenVault
from memvault.domain.case import Case
from memvault.domain.classification import Sensitivity
from memvault.domain.clock import EPOCH
from memvault.domain.job import JobKind
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.domain.value import Value
from memvault.models.providers.base import (
    BadReply,
    Generated,
    LoginExpired,
    Prompt,
    Provider,
    ProviderOutage,
    Shape,
    Usage,
)
from memvault.models.verifier import needs_provider

FIRST_PAUSE = timedelta(seconds=15)
PAUSE_MAX = timedelta(minutes=30)
_HOLD_MARKER = "provider hold"


class Hold(Value):
    """A time in which the provider is left alone, after an outage."""

    since: AwareDatetime = EPOCH
    until: AwareDatetime
    cause: str
    outages: int


class Reservation(NamedTuple):
    """A call's estimated tokens, which are charged before it is made."""

    day: date
    purpose: str
    tokens: int


class MeteredProvider:
    """The provider, with each call counted against the budget."""

    def __init__(self, vault: OpenVault, purpose: str) -> None:
        self._vault = vault
        self._provider = required_provider(vault)
        self._purpose = purpose

    @property
    def version(self) -> str:
        return self._provider.version

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]:
        reservation = admit_call(self._vault, self._purpose, prompt.estimated_tokens)
        try:
            generated = self._provider.generate(prompt, shape)
        except BadReply as bad:
            settle(self._vault, reservation, bad.usage)
            raise
        except ProviderOutage as outage:
            refund(self._vault, reservation)
            raise hold_off(self._vault, outage) from None
        settle(self._vault, reservation, generated.usage)
        return generated


def required_provider(vault: OpenVault) -> Provider:
    if vault.provider is None:
        raise ProviderOutage("no provider is set; see the setting `provider.kind`")
    return vault.provider


def admit_call(vault: OpenVault, purpose: str, sending_tokens: int) -> Reservation:
    """The estimate is charged first, so that calls made at once, or cut off by a kill, all count."""
    with vault.store.database.writing():
        now, hold, budget = vault.clock(), provider_hold(vault), vault.settings.provider.daily_tokens
        if vault.store.jobs.is_paused(JobKind.EXTRACT):  # A recheck can need it too.
            raise ProviderOutage("the provider is paused")
        if hold and now < hold.until:
            raise ProviderOutage(hold.cause, hold.until - now)
        if vault.store.usage.tokens_on(now.date()) + sending_tokens > budget:
            midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
            cause = f"today's budget of {budget:,} tokens is spent (setting `provider.daily_tokens`)"
            raise ProviderOutage(cause, midnight - now)
        vault.store.usage.add(now.date(), purpose, sending_tokens, 0)
    return Reservation(now.date(), purpose, sending_tokens)


def settle(vault: OpenVault, reservation: Reservation, usage: Usage) -> None:
    day, purpose, estimate = reservation
    with vault.store.database.writing():
        vault.store.usage.add(day, purpose, usage.input_tokens - estimate, usage.output_tokens, calls=0)
        hold = provider_hold(vault)
        if hold and hold.until <= vault.clock():  # One that still runs began during this call.
            lift_hold(vault)


def refund(vault: OpenVault, reservation: Reservation) -> None:
    vault.store.usage.add(reservation.day, reservation.purpose, -reservation.tokens, 0, calls=-1)


def hold_off(vault: OpenVault, outage: ProviderOutage) -> ProviderOutage:
    """Kept in the vault, so that new jobs, other processes and workers wait too."""
    now, earlier = vault.clock(), provider_hold(vault)
    outages = earlier.outages if earlier else 0
    backed_off = min(FIRST_PAUSE * 2 ** min(outages, 10), PAUSE_MAX)
    pause = (
        PAUSE_MAX
        if isinstance(outage, LoginExpired)
        else max(outage.retry_after or backed_off, timedelta(seconds=1))
    )
    until = max(now + pause, earlier.until if earlier else now)
    hold = Hold(since=now, until=until, cause=str(outage).rstrip("."), outages=outages + 1)
    vault.store.markers.set(_HOLD_MARKER, hold.model_dump_json().encode())
    return ProviderOutage(hold.cause, until - now)


def provider_hold(vault: OpenVault) -> Hold | None:
    marker = vault.store.markers.get(_HOLD_MARKER)
    hold = Hold.model_validate_json(marker) if marker else None
    return hold if hold and hold.since <= vault.clock() else None  # The clock may have been set back.


def lift_hold(vault: OpenVault) -> None:
    if vault.store.markers.get(_HOLD_MARKER):
        vault.store.markers.clear(_HOLD_MARKER)


def may_send(vault: OpenVault, sensitivity: Sensitivity) -> bool:
    return sensitivity is not Sensitivity.RESTRICTED or vault.settings.provider.may_see_restricted


def is_restricted(vault: OpenVault, memory: Memory) -> bool:
    sources = (vault.ledger.latest(Source, evidence.source) for evidence in memory.evidence)
    return any(source is None or source.record.sensitivity is Sensitivity.RESTRICTED for source in sources)


def question_about(vault: OpenVault, memory: Memory, case: Case) -> VerifyQuestion:
    ask_provider = (
        vault.provider is not None
        and needs_provider(case)
        and (may_send(vault, Sensitivity.RESTRICTED) or not is_restricted(vault, memory))
    )
    return VerifyQuestion(case=case, ask_provider=ask_provider)
