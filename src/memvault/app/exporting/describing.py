"""Sources and memories as they stand at one position, in the form that an export shows them."""

import hashlib

from memvault.app.exporting.masked_snapshots import without_secrets
from memvault.app.exporting.pseudonyms import Pseudonyms
from memvault.app.vault import OpenVault
from memvault.domain.claim import Claim, cited_snapshot
from memvault.domain.entry import Entry, R
from memvault.domain.memory import Memory
from memvault.domain.source import Snapshot, Source
from memvault.protocol.exporting import (
    ContentRequest,
    ExportedCitation,
    ExportedMemory,
    ExportedSnapshot,
    ExportedSource,
)


def reading_bytes(vault: OpenVault, source: str, sha256: str, reader: str, *, with_secrets: bool) -> bytes:
    reading = vault.store.snapshots.reading(source, sha256, reader)
    reading = reading if with_secrets else without_secrets(reading)
    return f"{reading.model_dump_json(exclude_none=True)}\n".encode()


class Describer:
    def __init__(self, vault: OpenVault, request: ContentRequest) -> None:
        self._vault = vault
        self._ledger = vault.ledger
        self._position = request.entries
        self._with_secrets = request.with_secrets
        self._pseudonyms = Pseudonyms(vault, request)
        self._damaged = vault.store.snapshots.damaged_snapshots()
        self._sources: dict[str, Source | None] = {}

    def source(self, first: Entry[Source]) -> ExportedSource:
        passages = sorted(self._ledger.children(Memory, first.subject, self._position), key=_reading_order)
        snapshots = self._ledger.children(Snapshot, first.subject, self._position)
        described = (self._snapshot(first.subject, e) for e in snapshots if e.subject not in self._damaged)
        return ExportedSource(
            id=first.subject,
            source=self._pseudonyms.record(self._latest(first).record, first.subject),
            snapshots=tuple({each.sha256: each for each in described}.values()),  # Masks can make two alike.
            passages=tuple(map(self._memory, passages)),
        )

    def claim(self, first: Entry[Claim]) -> ExportedMemory:
        return self._memory(self._latest(first))

    def _snapshot(self, source: str, entry: Entry[Snapshot]) -> ExportedSnapshot:
        sha256, versions = entry.record.sha256, self._ledger.history(Snapshot, entry.subject, self._position)
        readings = {
            reader: hashlib.sha256(
                reading_bytes(self._vault, source, sha256, reader, with_secrets=self._with_secrets)
            ).hexdigest()
            for reader in sorted({version.record.reader for version in versions})
        }
        if masked := self._pseudonyms.masked(entry.subject):
            return ExportedSnapshot(
                sha256=masked.sha256, format=masked.format, readings=readings, stored_as=sha256
            )
        return ExportedSnapshot(sha256=sha256, format=entry.record.format, readings=readings)

    def _memory(self, entry: Entry[Memory]) -> ExportedMemory:
        memory = entry.record
        cited = [(each, source) for each in memory.evidence if (source := self._source(each.source))]
        return ExportedMemory(
            **memory.model_dump(include=set(ExportedMemory.model_fields)),
            id=entry.subject,
            kind="claim" if isinstance(memory, Claim) else "passage",
            recorded_at=entry.recorded_at,
            marks=_marks(memory, [source for _, source in cited]),
            citations=tuple(
                ExportedCitation(
                    source=source.label,
                    source_id=evidence.source,
                    snapshot=self._pseudonyms.sha256(
                        evidence.source, cited_snapshot(memory, evidence, source)
                    ),
                    locator=self._pseudonyms.record(evidence.locator),
                    quotes=tuple(memory.quotes(evidence)),
                )
                for evidence, source in cited
            ),
        )

    def _source(self, source_id: str) -> Source | None:
        if source_id not in self._sources:
            entry = self._ledger.latest(Source, source_id, self._position)
            self._sources[source_id] = entry.record if entry else None
        return self._sources[source_id]

    def _latest(self, first: Entry[R]) -> Entry[R]:
        return self._ledger.latest(type(first.record), first.subject, self._position) or first


def _reading_order(entry: Entry[Memory]) -> tuple[bool, int, tuple[int, int]]:
    locator = entry.record.evidence[0].locator
    return not entry.record.in_source, locator.page or 0, locator.lines or (0, 0)


def _marks(memory: Memory, sources: list[Source]) -> tuple[str, ...]:
    claim = memory if isinstance(memory, Claim) else None
    marks = {
        "withdrawn": memory.withdrawal,
        "gone_from_source": not memory.in_source,
        "source_revoked": any(source.revoked for source in sources),
        "quotes_revoked": claim and claim.quotes_revoked,
        "superseded": claim and claim.superseded_by,
        "merged": claim and claim.merged_into,
        "disputed": claim and any(dispute.ends_at is None for dispute in claim.disputes),
    }
    return (*map(str, memory.conditions), *(mark for mark, applies in marks.items() if applies))
