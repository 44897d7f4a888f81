"""Sending one batch of memories, finding out what became of each, and paying for it.

Hindsight calls the provider itself. memvault decides when, and charges that to the same budget.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memvault.core.memory.revocations import RevokedWords
from memvault.core.vault.provider import Reservation, admit_call, refund, settle
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.entry import Entry, id_number
from memvault.domain.memory import Memory
from memvault.errors import Unavailable
from memvault.features.hindsight.api import OutgoingDocument
from memvault.features.hindsight.connection import Refused, Tokens, Unanswered, api_of
from memvault.features.hindsight.documents import Attempt, BankHoldings, Wanted, document_for
from memvault.features.hindsight.progress import Consolidation, note_progress, progress_of
from memvault.models.providers.base import ProviderOutage, Usage
from memvault.text.strings import estimate_tokens

BATCH_ITEMS = 25
BATCH_ITEMS_WITH_PROVIDER = 4
RETAIN_SECONDS_MAX = 90
REFUSALS_IN_A_ROW_MAX = 3
"""With more, the fault is Hindsight's and not a text's."""

PURPOSE = "hindsight"
INSTRUCTION_TOKENS = 3_000
"""About what Hindsight puts before each text."""
TRACE_DELAY_SECONDS = 0.75
"""Hindsight holds the record of a call back for half a second."""
TRACE_LOOKS_MAX = 6


@dataclass
class Sender:
    """Sends batches, and singles out the texts that Hindsight refuses."""

    vault: OpenVault
    suspects: set[int] = field(default_factory=set)
    """Of a batch that was refused. Each goes alone, so that one bad text cannot hold up the rest."""
    _refusals: int = 0

    def send(self, bank: str, held: BankHoldings, wanted: Wanted, unsent: Sequence[int]) -> None:
        api, with_provider, now = api_of(self.vault), uses_provider(self.vault), self.vault.ledger.now()
        size = BATCH_ITEMS_WITH_PROVIDER if with_provider else BATCH_ITEMS
        batch = unsent[: 1 if unsent[0] in self.suspects else size]
        attempts = {n: held.fruitless[n].number + 1 if n in held.fruitless else 1 for n in batch}
        entries = {n: self.vault.ledger.at_any(MEMORY_KINDS, wanted.positions[n]) for n in batch}
        items = [
            document_for(self._as_sent(entry), wanted.stamps[n], attempts[n], now)
            for n, entry in entries.items()
            if entry
        ]
        if not items:  # They were purged a moment ago.
            return
        try:
            if with_provider:
                _charged(self.vault, bank, items, lambda: self._retain(bank, held, items, with_provider=True))
            else:
                self._retain(bank, held, items, with_provider=False)
        except Refused:
            self.suspects.update(batch)
            self._refusals += 1
            if len(batch) == 1:
                held.add_attempt(batch[0], Attempt(attempts[batch[0]], now))
            if self._refusals > REFUSALS_IN_A_ROW_MAX:
                raise
            return
        self._refusals = 0
        self.suspects.difference_update(batch)
        # It reports success even where it kept nothing, so only the documents' own counts tell.
        written = api.last_written(bank, len(items)).items
        for number, attempt in attempts.items():
            held.add_attempt(number, Attempt(attempt, now))
        for document in written:
            held.add(document)
        if with_provider:
            start_observing(self.vault, bank)

    def _as_sent(self, entry: Entry[Memory]) -> Entry[Memory]:
        return entry.holding(RevokedWords(self.vault, entry.workspace or "").without_headings(entry.record))

    def _retain(
        self, bank: str, held: BankHoldings, items: Sequence[OutgoingDocument], *, with_provider: bool
    ) -> Tokens:
        vault, api = self.vault, api_of(self.vault)
        api.configure(bank, uses_provider=with_provider)  # Each time, since a wipe may have come between.
        for item in items:
            if id_number(item.document_id) in held.stamps:  # It would skip a text that it knows.
                api.delete_document(bank, item.document_id)
                held.discard(item.document_id)
        seconds = RETAIN_SECONDS_MAX + (vault.settings.provider.timeout_seconds if with_provider else 0)
        earlier = progress_of(vault).unanswered_until
        note_progress(vault, unanswered_until=vault.clock() + timedelta(seconds=2 * seconds))
        try:
            used = api.retain(bank, items, seconds)
        except Unavailable as failure:
            if not isinstance(failure, Unanswered):
                note_progress(vault, unanswered_until=earlier)
            raise
        note_progress(vault, unanswered_until=earlier)
        return used


def uses_provider(vault: OpenVault) -> bool:
    """Only if both have one, and Hindsight's traces let its calls be counted."""
    if vault.provider is None:
        return False
    features = api_of(vault).features()
    return features.observations and features.llm_trace


def _charged(
    vault: OpenVault, bank: str, items: Sequence[OutgoingDocument], retain: Callable[[], Tokens]
) -> None:
    """Raises `ProviderOutage` where the items must wait."""
    reservation = _reserve(vault, sum(INSTRUCTION_TOKENS + estimate_tokens(item.content) for item in items))
    started_at = vault.clock()
    try:
        used = retain()
    except Unanswered:
        raise  # It may still be calling the provider, so the estimate stands.
    except Refused:
        _settle_refused(vault, reservation, _traced_calls(vault, bank, started_at))
        raise
    except Unavailable:
        refund(vault, reservation)
        raise
    settle(vault, reservation, _usage([used]))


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
