"""What the provider has been asked, and pausing it."""

from datetime import timedelta

from memvault.core.vault.api import PAUSE, PROVIDER, DayUsage, PauseRequest, ProviderReply
from memvault.core.vault.dispatch import handles
from memvault.core.vault.provider import lift_hold, provider_hold
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.job import PROVIDER_KINDS, JobKind
from memvault.domain.operation import Request
from memvault.store.jobs import JobFilter

DAYS_SHOWN = 30


@handles(PROVIDER)
def provider_status(vault: OpenVault, caller: Caller, request: Request) -> ProviderReply:
    today, hold = vault.clock().date(), provider_hold(vault)
    return ProviderReply(
        provider=vault.provider.version if vault.provider else None,
        paused=vault.store.jobs.is_paused(JobKind.EXTRACT),
        outage=hold.cause if hold else None,
        tokens_today=vault.store.usage.tokens_on(today),
        daily_tokens=vault.settings.provider.daily_tokens,
        usage=tuple(
            DayUsage(**day._asdict()) for day in vault.store.usage.since(today - timedelta(DAYS_SHOWN - 1))
        ),
    )


@handles(PAUSE)
def pause_provider(vault: OpenVault, caller: Caller, request: PauseRequest) -> ProviderReply:
    for kind in PROVIDER_KINDS:
        vault.store.jobs.set_paused(kind, request.paused)
    if not request.paused:
        lift_hold(vault)
        vault.store.jobs.retry(JobFilter(PROVIDER_KINDS))
    return provider_status(vault, caller, request)
