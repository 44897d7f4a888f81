"""Which memories Hindsight may hold, and as what documents."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.clock import NEVER, to_micros
from memvault.domain.contract import Contract, reading_up_to
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.projections.hindsight.shapes import Item
from memvault.projections.search.corpus import Corpus
from memvault.projections.search.gate import Gate

SENSITIVITIES = [each for each in Sensitivity if each is not Sensitivity.RESTRICTED]
SCOPES = [(sensitivity, domain) for sensitivity in SENSITIVITIES for domain in Domain]
YEARS_TAKEN = range(1_000, 9_000)
"""Hindsight refuses a whole batch over a date that looks like a placeholder."""
_STAMP_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Wanted:
    """By the number in a memory's id, the oldest first."""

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


def item_for(entry: Entry[Memory], stamp: int, attempt: int, now: datetime) -> Item:
    memory = entry.record
    return Item(
        document_id=entry.subject,
        content=memory.indexed_text.replace("\0", " "),  # PostgreSQL stores no NUL.
        timestamp=memory.valid_from.isoformat() if memory.valid_from.year in YEARS_TAKEN else "unset",
        tags=[_tag(*SCOPES[stamp % len(SCOPES)])],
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
