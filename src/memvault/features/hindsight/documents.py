"""Which memories Hindsight may hold, as what documents, and how that differs from what it does hold."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from memvault.core.search.corpus import Corpus
from memvault.core.search.gate import Gate
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.clock import NEVER, from_micros, to_micros
from memvault.domain.contract import Contract, reading_up_to
from memvault.domain.entry import Entry, IdKind, id_from_number, id_number
from memvault.domain.memory import Memory
from memvault.features.hindsight.api import OutgoingDocument
from memvault.features.hindsight.connection import Bank, Document, HindsightApi

SENSITIVITIES = [each for each in Sensitivity if each is not Sensitivity.RESTRICTED]
SCOPES = [(sensitivity, domain) for sensitivity in SENSITIVITIES for domain in Domain]
YEARS_TAKEN = range(1_000, 9_000)
"""Hindsight refuses a whole batch over a date that looks like a placeholder."""
_STAMP_MIXER = np.uint64(0x9E3779B97F4A7C15)

FIRST_RETRY = timedelta(hours=1)
RETRY_MAX = timedelta(days=90)
_MEMORY_ID = re.compile(rf"{IdKind.MEMORY}_[0-9a-f]{{16}}")
_SINCE = re.compile(r"memvault, since (\d+)")


@dataclass(frozen=True)
class Wanted:
    """The memories that a bank should hold, by the number in their ids, the oldest first."""

    stamps: dict[int, int]
    """A stamp changes with the wording, the time or the scope, and with nothing else."""
    positions: dict[int, int]


def wanted_in(corpus: Corpus, now: datetime) -> Wanted:
    """What the gate would serve today to a caller who may read everything but the restricted."""
    version, sensitivity = np.full((2, len(corpus.rows)), -1)
    for each in reversed(SENSITIVITIES):
        allowed = Gate(corpus, reading_up_to(each), now).allow(corpus.through, now)
        version[allowed.mask], sensitivity[allowed.mask] = allowed.version[allowed.mask], each.rank
    sensitivity, version = sensitivity[version >= 0], version[version >= 0]
    domain_of_source, is_latest = np.zeros(len(corpus.sources), np.int64), corpus.source_until == NEVER
    domain_of_source[corpus.source_number[is_latest]] = corpus.sources.domain[is_latest]
    scope = sensitivity * len(Domain) + domain_of_source[corpus.memory_source[version]]
    memories = corpus.memories
    mixed = memories.wording[version].astype(np.uint64) * _STAMP_MIXER + memories.valid_from[version].view(
        np.uint64
    )
    stamps = (mixed >> np.uint64(8)).astype(np.int64) * len(SCOPES) + scope
    numbers = memories.memory[version].tolist()
    return Wanted(
        stamps=dict(zip(numbers, stamps.tolist(), strict=True)),
        positions=dict(zip(numbers, memories.position[version].tolist(), strict=True)),
    )


def document_for(entry: Entry[Memory], stamp: int, attempt: int, now: datetime) -> OutgoingDocument:
    memory = entry.record
    return OutgoingDocument(
        document_id=entry.subject,
        content=memory.indexed_text.replace("\0", " "),  # PostgreSQL stores no NUL.
        timestamp=memory.valid_from.isoformat() if memory.valid_from.year in YEARS_TAKEN else "unset",
        tags=(_tag(*SCOPES[stamp % len(SCOPES)]),),
        metadata={
            "memory": entry.subject,
            "source": memory.evidence[0].source,
            "snapshot": memory.evidence[0].snapshot,
            "position": str(entry.position),
            "stamp": str(stamp),
            "attempt": str(attempt),
            "sent_at": str(to_micros(now)),
        },
    )


def tags_readable_by(contract: Contract) -> list[str]:
    return [
        _tag(sensitivity, domain)
        for sensitivity, domain in SCOPES
        if sensitivity.rank <= contract.max_sensitivity.rank and domain in contract.domains
    ]


def _tag(sensitivity: Sensitivity, domain: Domain) -> str:
    """One tag for both, since Hindsight draws an observation only from memory with the same tags."""
    return f"scope:{domain}:{sensitivity}"


class Attempt(NamedTuple):
    """A sending that left Hindsight with nothing to recall."""

    number: int
    at: datetime

    def is_due_again(self, now: datetime) -> bool:
        return now >= self.at + min(FIRST_RETRY * 4 ** min(self.number - 1, 10), RETRY_MAX)


@dataclass(frozen=True)
class Plan:
    """What is left to do for one bank."""

    outdated: list[str]
    """Document ids."""
    unsent: list[int]
    """The newest first, and second attempts last."""
    pending: int
    """Attempts that yielded nothing, and are not due again."""


@dataclass
class BankHoldings:
    """What one bank holds. Its plan is kept up as documents come and go, since making it anew takes long."""

    stamps: dict[int, int] = field(default_factory=dict)
    fruitless: dict[int, Attempt] = field(default_factory=dict)
    checked_as: Bank | None = None
    _strays: set[str] = field(default_factory=set)
    _wanted: Wanted = field(default_factory=lambda: Wanted({}, {}))
    _outdated: set[int] = field(default_factory=set)
    _unsent: dict[int, None] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.stamps) + len(self._strays)

    @property
    def recallable(self) -> int:
        return len(self.stamps) - sum(number in self.stamps for number in self.fruitless)

    def add(self, document: Document) -> None:
        if not _MEMORY_ID.fullmatch(document.id):
            self._strays.add(document.id)
            return
        number = id_number(document.id)
        self.stamps[number] = document.number("stamp")
        self.fruitless.pop(number, None)
        if not document.memory_unit_count:
            self.fruitless[number] = Attempt(
                document.number("attempt"), from_micros(document.number("sent_at"))
            )
        if self.stamps[number] == self._wanted.stamps.get(number):
            self._unsent.pop(number, None)
        else:
            self._outdated.add(number)

    def add_attempt(self, number: int, attempt: Attempt) -> None:
        self.fruitless[number] = attempt
        self._unsent.pop(number, None)

    def discard(self, document_id: str) -> None:
        self._strays.discard(document_id)
        if _MEMORY_ID.fullmatch(document_id):
            number = id_number(document_id)
            self.stamps.pop(number, None)
            self.fruitless.pop(number, None)
            self._outdated.discard(number)
            if number in self._wanted.stamps:
                self._unsent[number] = None

    def plan(self, wanted: Wanted, now: datetime) -> Plan:
        if wanted is not self._wanted:
            self._compare_with(wanted)
        tried = [
            number for number in self.fruitless if number in wanted.stamps and number not in self._outdated
        ]
        due = [number for number in tried if self.fruitless[number].is_due_again(now)]
        return Plan(
            outdated=[*self._strays, *(id_from_number(IdKind.MEMORY, number) for number in self._outdated)],
            unsent=[*self._unsent, *due],
            pending=len(tried) - len(due),
        )

    def _compare_with(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self._outdated = {
            number for number, stamp in self.stamps.items() if wanted.stamps.get(number) != stamp
        }
        settled = (self.stamps.keys() | self.fruitless.keys()) - self._outdated
        self._unsent = dict.fromkeys(number for number in reversed(wanted.stamps) if number not in settled)


class Holdings:
    """What Hindsight holds of one vault, by its own account."""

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
