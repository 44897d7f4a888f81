"""What Hindsight holds of one vault. It is its own record, so no wipe or restore can mislead."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from memvault.domain.clock import from_micros
from memvault.domain.ids import IdKind, id_from_number, id_number
from memvault.projections.hindsight.api import HindsightApi
from memvault.projections.hindsight.documents import Wanted
from memvault.projections.hindsight.shapes import Bank, Document

FIRST_RETRY = timedelta(hours=1)
RETRY_MAX = timedelta(days=90)
_MEMORY_ID = re.compile(rf"{IdKind.MEMORY}_[0-9a-f]{{16}}")
_SINCE = re.compile(r"memvault, since (\d+)")


class Attempt(NamedTuple):
    """One that left Hindsight with nothing to recall."""

    number: int
    at: datetime

    def is_due_again(self, now: datetime) -> bool:
        return now >= self.at + min(FIRST_RETRY * 4 ** min(self.number - 1, 10), RETRY_MAX)


@dataclass(frozen=True)
class Plan:
    outdated: list[str]
    """Document ids."""
    unsent: list[int]
    """The newest first, and second attempts last."""
    pending: int
    """Attempts that yielded nothing, and are not due again."""


@dataclass
class BankHoldings:
    stamps: dict[int, int] = field(default_factory=dict)
    fruitless: dict[int, Attempt] = field(default_factory=dict)
    strays: set[str] = field(default_factory=set)
    """Documents that memvault did not write."""
    checked_as: Bank | None = None

    def __len__(self) -> int:
        return len(self.stamps) + len(self.strays)

    def add(self, document: Document) -> None:
        if not _MEMORY_ID.fullmatch(document.id):
            self.strays.add(document.id)
            return
        number = id_number(document.id)
        self.stamps[number] = document.number("stamp")
        if document.memory_unit_count:
            self.fruitless.pop(number, None)
        else:
            self.fruitless[number] = Attempt(
                document.number("attempt"), from_micros(document.number("sent_at"))
            )

    def discard(self, document_id: str) -> None:
        self.strays.discard(document_id)
        if _MEMORY_ID.fullmatch(document_id):
            self.stamps.pop(id_number(document_id), None)
            self.fruitless.pop(id_number(document_id), None)

    def plan(self, wanted: Wanted, now: datetime) -> Plan:
        outdated = {number for number, _ in self.stamps.items() - wanted.stamps.items()}
        tried = {n for n in self.fruitless if n in wanted.stamps and n not in outdated}
        due = sorted(number for number in tried if self.fruitless[number].is_due_again(now))
        new = {number for number, _ in wanted.stamps.items() - self.stamps.items()} - tried
        return Plan(
            outdated=[*sorted(self.strays), *(id_from_number(IdKind.MEMORY, n) for n in sorted(outdated))],
            unsent=[*sorted(new, key=wanted.positions.__getitem__, reverse=True), *due],
            pending=len(tried) - len(due),
        )


class Holdings:
    def __init__(self, api: HindsightApi, prefix: str) -> None:
        self.by_bank: dict[str, BankHoldings] = {}
        self.since: int | None = None
        """The recorded time of the ledger's head when this store was first found empty."""
        self._api = api
        self._prefix = prefix
        self._marking_bank = f"{prefix}since"

    def of(self, bank: str) -> BankHoldings:
        return self.by_bank.setdefault(bank, BankHoldings())

    def audit(self) -> None:
        """One call where nothing has changed. A bank is listed again only if its count is not ours."""
        banks = {bank.bank_id: bank for bank in self._api.banks(self._prefix)}
        mark = banks.pop(self._marking_bank, None)
        since = _SINCE.fullmatch(mark.name or "") if mark else None
        self.since = int(since[1]) if since else None
        self.by_bank = {name: self._checked(bank) for name, bank in banks.items()}

    def mark(self, head_recorded_at: int) -> int:
        """The mark is an empty bank, which only a wipe removes. Call after an audit, and before sending."""
        if self.since is None:
            since = 0 if self.by_bank else head_recorded_at
            self._api.name_bank(self._marking_bank, f"memvault, since {since}")
            self.since = since
        return self.since

    def _checked(self, bank: Bank) -> BankHoldings:
        held = self.by_bank.get(bank.bank_id)
        if held is not None and held.checked_as == bank:
            return held
        if held is None or self._api.last_written(bank.bank_id, 0).total != len(held):
            held = BankHoldings()
            for document in self._api.documents(bank.bank_id):
                held.add(document)
        held.checked_as = bank
        return held
