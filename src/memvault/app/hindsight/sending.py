"""Sending one batch of memories, and finding out what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from memvault.app.hindsight.connection import api_of
from memvault.app.hindsight.progress import note_progress, progress_of
from memvault.app.hindsight.spending import charged, start_observing, uses_provider
from memvault.app.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.errors import Unavailable
from memvault.domain.ids import id_number
from memvault.projections.hindsight.api import Refused, Unanswered
from memvault.projections.hindsight.documents import Wanted, item_for
from memvault.projections.hindsight.holdings import Attempt, BankHoldings
from memvault.projections.hindsight.shapes import Item, Tokens

BATCH_ITEMS = 25
BATCH_ITEMS_WITH_PROVIDER = 4
RETAIN_SECONDS_MAX = 90
REFUSALS_IN_A_ROW_MAX = 3
"""With more, the fault is Hindsight's and not a text's."""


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
