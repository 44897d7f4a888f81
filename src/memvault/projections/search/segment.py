"""An immutable piece of the index: what one stretch of the ledger says about one workspace."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import safetensors.numpy

from memvault.domain.claim import Claim
from memvault.domain.clock import to_micros
from memvault.domain.entry import Entry, Record
from memvault.domain.ids import id_number
from memvault.domain.memory import Memory, Vectors
from memvault.domain.source import Source
from memvault.projections.search.postings import Postings
from memvault.projections.search.rows import row_of
from memvault.projections.search.tables import (
    Column,
    FurtherSources,
    MemoryVersions,
    Rows,
    SourceVersions,
    Windows,
)
from memvault.projections.search.terms import document_terms

FOLLOWED_KINDS = (Memory, Claim, Vectors, Source)
_PARTS: dict[str, Any] = {
    "rows": Rows,
    "postings": Postings,
    "memories": MemoryVersions,
    "further_sources": FurtherSources,
    "sources": SourceVersions,
    "windows": Windows,
}


@dataclass(frozen=True)
class Segment:
    after: int
    through: int
    rows: Rows
    postings: Postings
    memories: MemoryVersions
    further_sources: FurtherSources
    sources: SourceVersions
    windows: Windows
    vectors: Column

    @property
    def size(self) -> int:
        return len(self.memories) + len(self.sources) + len(self.windows)

    @classmethod
    def of(cls, entries: Sequence[Entry[Record]], after: int, through: int, model: str | None) -> "Segment":
        rows, documents, memories, further, sources, windows, vectors = [], [], [], [], [], [], []
        for entry in entries:
            record, position = entry.record, entry.position
            if isinstance(record, Memory):
                memories.append(_memory_columns(entry, record))
                further += [(position, id_number(evidence.source)) for evidence in record.evidence[1:]]
                if record.worded_at is None:
                    counts, words = document_terms(record.indexed_text)
                    rows.append(row_of(position, record, words))
                    documents.append(counts)
            elif isinstance(record, Source):
                sources.append(_source_columns(entry, record))
            elif isinstance(record, Vectors) and record.model == model:
                for window in record.windows:
                    vectors.append(np.frombuffer(window, np.int8))
                    windows.append((position, record.worded_at, inverse_norm(vectors[-1])))
        return cls(
            after,
            through,
            Rows.of(rows),
            Postings.of(documents),
            MemoryVersions.of(memories),
            FurtherSources.of(further),
            SourceVersions.of(sources),
            Windows.of(windows),
            _stacked(vectors),
        )

    def followed_by(self, later: "Segment") -> "Segment":
        return Segment(
            self.after,
            later.through,
            Rows.joined([self.rows, later.rows]),
            self.postings.followed_by(later.postings, len(self.rows)),
            MemoryVersions.joined([self.memories, later.memories]),
            FurtherSources.joined([self.further_sources, later.further_sources]),
            SourceVersions.joined([self.sources, later.sources]),
            Windows.joined([self.windows, later.windows]),
            _stacked([part.vectors for part in (self, later) if len(part.vectors)]),
        )

    def without_search_data(self) -> "Segment":
        """The columns alone, so that postings and vectors are not held twice during a long replay."""
        return replace(self, postings=Postings.of([]), vectors=_stacked([]))

    def to_bytes(self) -> bytes:
        arrays = {
            f"{part}.{name}": array for part in _PARTS for name, array in vars(getattr(self, part)).items()
        }
        return safetensors.numpy.save({**arrays, "vectors": self.vectors})

    @classmethod
    def from_bytes(cls, content: bytes, after: int, through: int) -> "Segment":
        arrays = safetensors.numpy.load(content)
        parts = {
            part: kind(**{field.name: arrays[f"{part}.{field.name}"] for field in fields(kind)})
            for part, kind in _PARTS.items()
        }
        return cls(after, through, vectors=arrays["vectors"], **parts)


def inverse_norm(vector: Column) -> float:
    wide = vector.astype(np.int64)
    return 1 / math.sqrt(max(1, int(wide @ wide)))


def _stacked(vectors: Sequence[Column]) -> Column:
    return np.vstack(vectors) if vectors else np.zeros((0, 0), np.int8)


def _memory_columns(entry: Entry[Record], memory: Memory) -> tuple[int, ...]:
    return (
        entry.position,
        entry.replaces or 0,
        memory.worded_at or entry.position,
        id_number(entry.subject),
        id_number(memory.evidence[0].source),
        to_micros(memory.recallable_from),
        to_micros(memory.valid_to),
        to_micros(memory.said_at or memory.valid_from),
        memory.is_revoked,
        id_number(memory.successor) if memory.successor else 0,
        to_micros(memory.own_end),
    )


def _source_columns(entry: Entry[Record], source: Source) -> tuple[int, ...]:
    return (
        entry.position,
        entry.replaces or 0,
        id_number(entry.subject),
        to_micros(source.missing_since),
        source.sensitivity.rank,
        source.domain.rank,
        source.revoked,
    )
