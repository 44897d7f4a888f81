"""Bringing Hindsight in line with the ledger, a bounded step at a time. Nothing ever flows back.

Sending one batch of memories, and finding out what became of each.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from memvault.core.search.index import corpus_of
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.disk import held_lock
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.entry import id_number
from memvault.errors import MemvaultError, Unavailable
from memvault.features.hindsight.connection import (
    Item,
    Refused,
    Tokens,
    Unanswered,
    api_of,
    bank_of,
    bank_prefix,
)
from memvault.features.hindsight.documents import (
    Attempt,
    BankHoldings,
    Holdings,
    Plan,
    Wanted,
    item_for,
    wanted_in,
)
from memvault.features.hindsight.progress import last_change, last_change_in, note_progress, progress_of
from memvault.features.hindsight.spending import charged, is_observing, start_observing, uses_provider
from memvault.models.providers.base import ProviderOutage

BATCH_ITEMS = 25
BATCH_ITEMS_WITH_PROVIDER = 4
RETAIN_SECONDS_MAX = 90
REFUSALS_IN_A_ROW_MAX = 3
"""With more, the fault is Hindsight's and not a text's."""

LOCK_SECONDS_MAX = 10
REMOVING_SECONDS_MAX = 5


@dataclass
class Sender:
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
        items = [item_for(entry, wanted.stamps[n], attempts[n], now) for n, entry in entries.items() if entry]
        if not items:  # They were purged a moment ago.
            return
        try:
            if with_provider:
                with charged(self.vault, bank, items) as used:
                    used.append(self._retain(bank, held, items, with_provider=True))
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

    def _retain(self, bank: str, held: BankHoldings, items: Sequence[Item], *, with_provider: bool) -> Tokens:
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


class Busy(Unavailable):
    pass


class Sync:
    """All but `exclusively` is called inside it. So a purge never overtakes a retain that is on its way."""

    def __init__(self, vault: OpenVault) -> None:
        self.holdings = Holdings(api_of(vault), bank_prefix(vault))
        self._vault = vault
        self._sender = Sender(vault)
        self._name = secrets.token_hex(8)
        self._wanted: dict[str, tuple[object, Wanted]] = {}

    @contextmanager
    def exclusively(self) -> Iterator[int]:
        """Looks at what Hindsight holds, and gives the recorded time since which its store is in use."""
        with _locked(self._vault):
            try:
                if progress_of(self._vault).writer != self._name:
                    self.holdings.by_bank.clear()
                self.holdings.audit()
                note_progress(self._vault, writer=self._name)
                yield self.holdings.mark(self._vault.ledger.head().recorded_at)
            except MemvaultError as failure:
                note_progress(self._vault, failure=str(failure))
                raise
            note_progress(self._vault, failure=None)

    def step(self) -> None:
        """Removals go first, and never wait for the budget."""
        waits_because = None
        if self.remove_outdated() and not is_observing(self._vault):
            try:
                self._send_a_batch()
            except ProviderOutage as outage:
                waits_because = str(outage).rstrip(".")
        self.take_stock(waits_because)

    def remove_outdated(self) -> bool:
        """Whether that is done."""
        api, deadline = api_of(self._vault), time.monotonic() + REMOVING_SECONDS_MAX
        plans = {bank_of(self._vault, each): self._plan(each) for each in workspace_names(self._vault)}
        for bank in self.holdings.by_bank.keys() - plans.keys():  # A restore can take a workspace away.
            self._delete(bank)
        for bank, plan in plans.items():
            for document in plan.outdated:
                if time.monotonic() > deadline:
                    return False
                api.delete_document(bank, document)
                self.holdings.of(bank).discard(document)
        return True

    def start_over(self) -> None:
        is_observing(self._vault)  # Its costs are read from the bank.
        for bank in list(self.holdings.by_bank):
            self._delete(bank)
        self.take_stock(None)

    def list_anew(self) -> None:
        self.holdings.by_bank.clear()
        self.holdings.audit()

    def take_stock(self, waits_because: str | None) -> None:
        position = last_change(self._vault)
        plans = [self._plan(workspace) for workspace in workspace_names(self._vault)]
        note_progress(
            self._vault,
            position=position,
            held=sum(bank.recallable for bank in self.holdings.by_bank.values()),
            to_send=sum(len(plan.unsent) for plan in plans),
            to_remove=sum(len(plan.outdated) for plan in plans),
            pending=sum(plan.pending for plan in plans),
            waits_because=waits_because,
        )

    def _send_a_batch(self) -> None:
        """From the workspace with the least to send, so that one large import holds up no other."""
        unsent = {
            each: numbers for each in workspace_names(self._vault) if (numbers := self._plan(each).unsent)
        }
        if unsent:
            workspace = min(unsent, key=lambda each: len(unsent[each]))
            bank, (_, wanted) = bank_of(self._vault, workspace), self._wanted[workspace]
            self._sender.send(bank, self.holdings.of(bank), wanted, unsent[workspace])

    def _plan(self, workspace: str) -> Plan:
        changed_at, now = last_change_in(self._vault, workspace), self._vault.ledger.now()
        moment = changed_at, now.replace(second=0, microsecond=0)  # A memory can end with no new entry.
        if workspace not in self._wanted or self._wanted[workspace][0] != moment:
            self._wanted[workspace] = moment, wanted_in(corpus_of(self._vault, workspace), now)
        return self.holdings.of(bank_of(self._vault, workspace)).plan(self._wanted[workspace][1], now)

    def _delete(self, bank: str) -> None:
        api_of(self._vault).delete_bank(bank)
        del self.holdings.by_bank[bank]


@per_vault
def sync_of(vault: OpenVault) -> Sync:
    return Sync(vault)


def _locked(vault: OpenVault) -> AbstractContextManager[None]:
    busy = Busy("Hindsight is still taking in earlier memory. Try again in a moment.")
    return held_lock(vault.home.path / "hindsight" / "lock", wait_seconds=LOCK_SECONDS_MAX, busy=busy)
