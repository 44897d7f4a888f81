"""The provider as jobs use it: within the day's budget, counted, and left alone during an outage."""

from datetime import datetime, time, timedelta

from pydantic import AwareDatetime

from memvault.app.vault import OpenVault
from memvault.domain.budget import estimate_tokens
from memvault.domain.classification import Sensitivity
from memvault.domain.job import JobKind
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.domain.value import Value
from memvault.models.providers.base import (
    BadReply,
    Generated,
    LoginExpired,
    Prompt,
    ProviderOutage,
    Shape,
    Usage,
)
from memvault.models.verifier import Verifier

FIRST_PAUSE = timedelta(seconds=15)
PAUSE_MAX = timedelta(minutes=30)
_HOLD_MARKER = "provider hold"


class Hold(Value):
    until: AwareDatetime
    cause: str
    outages: int


class MeteredProvider:
    def __init__(self, vault: OpenVault, purpose: str) -> None:
        if vault.provider is None:
            raise ProviderOutage("no provider is set; see the setting `provider.kind`")
        self._vault = vault
        self._provider = vault.provider
        self._purpose = purpose

    @property
    def version(self) -> str:
        return self._provider.version

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]:
        now, hold = self._vault.clock(), provider_hold(self._vault)
        if self._vault.store.jobs.is_paused(JobKind.EXTRACT):  # A recheck can need it too.
            raise ProviderOutage("the provider is paused")
        if hold and now < hold.until:
            raise ProviderOutage(hold.cause, hold.until - now)
        self._check_budget(now, estimate_tokens(prompt.instructions + prompt.data))
        try:
            generated = self._provider.generate(prompt, shape)
        except BadReply as bad:
            self._count(now, bad.usage)
            raise
        except ProviderOutage as outage:
            raise self._hold_off(outage, hold.outages if hold else 0) from None
        lift_hold(self._vault)
        self._count(now, generated.usage)
        return generated

    def _check_budget(self, now: datetime, sending_tokens: int) -> None:
        budget = self._vault.settings.provider.daily_tokens
        if self._vault.store.usage.tokens_on(now.date()) + sending_tokens > budget:
            midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
            cause = f"today's budget of {budget:,} tokens is spent (setting `provider.daily_tokens`)"
            raise ProviderOutage(cause, midnight - now)

    def _hold_off(self, outage: ProviderOutage, earlier_outages: int) -> ProviderOutage:
        """Kept in the vault, so that new jobs and other processes wait too."""
        backed_off = min(FIRST_PAUSE * 2 ** min(earlier_outages, 10), PAUSE_MAX)
        pause = (
            PAUSE_MAX
            if isinstance(outage, LoginExpired)
            else max(outage.retry_after or backed_off, timedelta(seconds=1))
        )
        hold = Hold(
            until=self._vault.clock() + pause, cause=str(outage).rstrip("."), outages=earlier_outages + 1
        )
        self._vault.store.markers.set(_HOLD_MARKER, hold.model_dump_json().encode())
        return ProviderOutage(hold.cause, pause)

    def _count(self, now: datetime, usage: Usage) -> None:
        self._vault.store.usage.add(now.date(), self._purpose, usage.input_tokens, usage.output_tokens)


def provider_hold(vault: OpenVault) -> Hold | None:
    marker = vault.store.markers.get(_HOLD_MARKER)
    return Hold.model_validate_json(marker) if marker else None


def lift_hold(vault: OpenVault) -> None:
    if vault.store.markers.get(_HOLD_MARKER):
        vault.store.markers.clear(_HOLD_MARKER)


def may_send(vault: OpenVault, sensitivity: Sensitivity) -> bool:
    return sensitivity is not Sensitivity.RESTRICTED or vault.settings.provider.may_see_restricted


def is_restricted(vault: OpenVault, memory: Memory) -> bool:
    sources = (vault.ledger.latest(Source, evidence.source) for evidence in memory.evidence)
    return any(source is None or source.record.sensitivity is Sensitivity.RESTRICTED for source in sources)


def verifier_for(vault: OpenVault, memory: Memory) -> Verifier:
    may_ask = vault.provider and (may_send(vault, Sensitivity.RESTRICTED) or not is_restricted(vault, memory))
    return Verifier(vault.entailer, MeteredProvider(vault, "verify") if may_ask else None)
