"""Notes: what is typed becomes a source like any other, with its own snapshot.

An agent may repeat whatever it has read, so its writing is guarded as strictly as all that it may read.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from memvault.core.memory.passages import passage_memories, record_snapshot
from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.classification import GUARDS, Domain, GuardFloor, Reliability, Sensitivity, tightened
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.memory import Evidence, Memory
from memvault.domain.policy import Policy
from memvault.domain.reading import Format
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.errors import InvalidInput
from memvault.readers.passages import read_note
from memvault.store.staging import Staged


@dataclass(frozen=True)
class Byline:
    """Who wrote a note, and how it is classified. A class that is left out is the vault's default."""

    author: str
    reliability: Reliability
    sensitivity: Sensitivity | None = None
    domain: Domain | None = None


@dataclass(frozen=True)
class Note:
    """A recorded note, and the passages that its text makes."""

    source: Entry[Source]
    passages: list[Memory]
    """Not yet written: a note that backs a claim is recalled through the claim alone."""
    secrets: int

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(
            passage.evidence[0].model_copy(update={"excerpt": passage.text}) for passage in self.passages
        )


def record_note(writer: MemoryWriter, text: str, byline: Byline, valid_from: datetime) -> Note:
    staged = Staged(text.encode(), read_note(text))
    return record_staged_note(writer, new_id(IdKind.SOURCE), staged, "note", byline, valid_from)


def record_staged_note(
    writer: MemoryWriter, source_id: str, staged: Staged, name: str, byline: Byline, valid_from: datetime
) -> Note:
    vault, write, sha256 = writer.vault, writer.write, hashlib.sha256(staged.content).hexdigest()
    passages = passage_memories(staged.reading, source=source_id, snapshot=sha256, titles=(), now=valid_from)
    if not passages:
        raise InvalidInput("text: it is nothing but a secret, and secrets are never remembered.")
    source = Source(
        kind=SourceKind.NOTE,
        label=f"{name} {write.now:%Y-%m-%d} {source_id[-6:]}",
        location=f"note:{source_id}",
        snapshot=sha256,
        format=Format.TEXT,
        sensitivity=byline.sensitivity or vault.policy.default_sensitivity,
        domain=byline.domain or vault.policy.default_domain,
        reliability=byline.reliability,
    )
    entry = write.append(source_id, source, workspace=writer.workspace)
    snapshot = Snapshot(
        sha256=sha256,
        size_bytes=len(staged.content),
        format=Format.TEXT,
        reader=staged.reading.reader,
        label=source.label,
        owner=byline.author,
    )
    record_snapshot(vault, write, entry, snapshot, staged)
    return Note(entry, passages, len(staged.reading.secrets))


def guards_of_reach(contract: Contract) -> list[GuardFloor]:
    """Those of the most guarded source that a token may read. The owner chooses for themselves."""
    domains = (GuardFloor("domain", each) for each in contract.domains)
    return [] if contract.is_owner else [GuardFloor("sensitivity", contract.max_sensitivity), *domains]


def guards_of_memories(vault: OpenVault, memory_ids: Iterable[str]) -> Iterator[GuardFloor]:
    memories = filter(None, (vault.ledger.latest_any(MEMORY_KINDS, each) for each in set(memory_ids)))
    cited = {each.source for memory in memories for each in memory.record.evidence}
    for source in filter(None, (vault.ledger.latest(Source, each) for each in cited)):
        yield from (GuardFloor(name, getattr(source.record, name)) for name in GUARDS)


def usual_guards(policy: Policy, contract: Contract) -> dict[str, Any]:
    defaults = {"sensitivity": policy.default_sensitivity, "domain": policy.default_domain}
    return tightened(defaults, guards_of_reach(contract))
