"""A memory as it is shown: unsealed, with its status and citations at one ledger position."""

from datetime import datetime

from memvault.domain.entry import Entry
from memvault.domain.errors import Damaged
from memvault.domain.memory import Evidence, Freshness, Memory
from memvault.domain.source import Source, SourceState
from memvault.protocol.recall import Citation, MemoryView
from memvault.store.ledger import Ledger


class Viewer:
    def __init__(self, ledger: Ledger, position: int, known_at: datetime) -> None:
        self._ledger = ledger
        self._position = position
        self._known_at = known_at
        self._sources: dict[str, Source] = {}

    def view(self, entry: Entry[Memory]) -> MemoryView:
        memory = entry.record
        return MemoryView(
            id=entry.subject,
            text=memory.text,
            status=self._status(memory),
            citations=tuple(c for evidence in memory.evidence for c in self._citations(memory, evidence)),
            context=memory.context,
            speaker=memory.speaker,
            valid_from=memory.valid_from,
            valid_to=memory.valid_to,
            recorded_at=entry.recorded_at,
        )

    def _status(self, memory: Memory) -> Freshness:
        state = self._source(memory.evidence[0].source).state
        if memory.valid_to is not None or state is SourceState.MISSING:
            return Freshness.HISTORICAL_ONLY
        return Freshness.UNAVAILABLE if state is SourceState.UNAVAILABLE else Freshness.FRESH

    def _citations(self, memory: Memory, evidence: Evidence) -> list[Citation]:
        source = self._source(evidence.source)
        return [
            Citation(
                source=source.label,
                source_id=evidence.source,
                snapshot=cited_snapshot(memory, evidence, source),
                locator=evidence.locator,
                quote=quote,
            )
            for quote in memory.quotes(evidence)
        ]

    def _source(self, source_id: str) -> Source:
        if source_id not in self._sources:
            entry = self._ledger.latest(Source, source_id, self._position)
            if entry is None:
                raise Damaged(f"The source {source_id} cannot be read. Run `memvault verify`.")
            self._sources[source_id] = entry.record
        return self._sources[source_id]


def cited_snapshot(memory: Memory, evidence: Evidence, source: Source) -> str:
    """A standing passage is in its source's current snapshot: had it moved, it would have a new version."""
    return source.snapshot if memory.valid_to is None else evidence.snapshot
