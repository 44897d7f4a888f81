"""Hindsight calls the provider itself. memvault decides when, and charges that to the same budget."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from memvault.core.vault.provider import Reservation, admit_call, refund, settle
from memvault.core.vault.vault import OpenVault
from memvault.errors import Unavailable
from memvault.features.hindsight.connection import Item, Refused, Tokens, Unanswered, api_of
from memvault.features.hindsight.progress import Consolidation, note_progress, progress_of
from memvault.models.providers.base import ProviderOutage, Usage
from memvault.text.strings import estimate_tokens

PURPOSE = "hindsight"
INSTRUCTION_TOKENS = 3_000
"""About what Hindsight puts before each text."""
TRACE_DELAY_SECONDS = 0.75
"""Hindsight holds the record of a call back for half a second."""
TRACE_LOOKS_MAX = 6


def uses_provider(vault: OpenVault) -> bool:
    """Only if both have one, and Hindsight's traces let its calls be counted."""
    if vault.provider is None:
        return False
    features = api_of(vault).features()
    return features.observations and features.llm_trace


@contextmanager
def charged(vault: OpenVault, bank: str, items: Sequence[Item]) -> Iterator[list[Tokens]]:
    """Add what was really used to the list. Raises `ProviderOutage` where the items must wait."""
    reservation = _reserve(vault, sum(INSTRUCTION_TOKENS + estimate_tokens(item.content) for item in items))
    started_at = vault.clock()
    used: list[Tokens] = []
    try:
        yield used
    except Unanswered:
        raise  # It may still be calling the provider, so the estimate stands.
    except Refused:
        _settle_refused(vault, reservation, _traced_calls(vault, bank, started_at))
        raise
    except Unavailable:
        refund(vault, reservation)
        raise
    settle(vault, reservation, _usage(used))


def start_observing(vault: OpenVault, bank: str) -> None:
    now = vault.clock()
    started = Consolidation(bank=bank, operation=api_of(vault).consolidate(bank), started_at=now)
    note_progress(vault, consolidation=started)


def is_observing(vault: OpenVault) -> bool:
    """Once Hindsight has drawn its observations, this charges what they cost."""
    running, api = progress_of(vault).consolidation, api_of(vault)
    if running is None:
        return False
    if api.is_running(running.bank, running.operation):
        return True
    calls = [_usage([call]) for call in api.model_calls(running.bank, "consolidation", running.started_at)]
    with vault.store.database.writing():
        for call in calls:
            vault.store.usage.add(vault.clock().date(), PURPOSE, call.input_tokens, call.output_tokens)
        note_progress(vault, consolidation=None)
    return False


def _reserve(vault: OpenVault, tokens: int) -> Reservation:
    """A backlog for a second engine must not starve the extraction of claims."""
    settings, today = vault.settings, vault.store.usage.since(vault.clock().date())
    spent = sum(day.input_tokens + day.output_tokens for day in today if day.purpose == PURPOSE)
    if spent + tokens > settings.hindsight.budget_share * settings.provider.daily_tokens:
        raise ProviderOutage("its share of today's budget is spent (setting `hindsight.budget_share`)")
    return admit_call(vault, PURPOSE, tokens)


def _traced_calls(vault: OpenVault, bank: str, since: datetime) -> list[Tokens]:
    with suppress(Unavailable):
        for _ in range(TRACE_LOOKS_MAX):
            time.sleep(TRACE_DELAY_SECONDS)
            if calls := list(api_of(vault).model_calls(bank, "retain", since)):
                return calls
    return []


def _settle_refused(vault: OpenVault, reservation: Reservation, calls: Sequence[Tokens]) -> None:
    """A provider that is down costs nothing. With no call on record, the estimate stands."""
    if (usage := _usage(calls)) != Usage():
        settle(vault, reservation, usage)
    elif calls:
        refund(vault, reservation)


def _usage(calls: Sequence[Tokens]) -> Usage:
    return Usage(
        input_tokens=sum(call.input_tokens or 0 for call in calls),
        output_tokens=sum((call.output_tokens or 0) + (call.thoughts_tokens or 0) for call in calls),
    )
