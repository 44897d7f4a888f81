"""A workspace's segments seen as one. It is immutable, so a recall needs no lock."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from memvault.domain.clock import NEVER
from memvault.projections.search.segment import Segment
from memvault.projections.search.tables import (
    Column,
    FurtherSources,
    MemoryVersions,
    Rows,
    SourceVersions,
    Windows,
)


def _no_numbers() -> Column:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Corpus:
    segments: tuple[Segment, ...] = ()
    rows: Rows = field(default_factory=lambda: Rows.of([]))
    memories: MemoryVersions = field(default_factory=lambda: MemoryVersions.of([]))
    further_sources: FurtherSources = field(default_factory=lambda: FurtherSources.of([]))
    sources: SourceVersions = field(default_factory=lambda: SourceVersions.of([]))
    windows: Windows = field(default_factory=lambda: Windows.of([]))
    memory_until: Column = field(default_factory=_no_numbers)
    """The position at which each version was replaced."""
    source_until: Column = field(default_factory=_no_numbers)
    memory_row: Column = field(default_factory=_no_numbers)
    window_row: Column = field(default_factory=_no_numbers)
    memory_source: Column = field(default_factory=_no_numbers)
    """Sources are numbered by their first version, so that the gate can look them up by index."""
    source_number: Column = field(default_factory=_no_numbers)

    @property
    def through(self) -> int:
        return self.segments[-1].through if self.segments else 0

    def extended(self, new: Sequence[Segment], segments: Sequence[Segment]) -> "Corpus":
        """Add `new`, and from now on search `segments`, which hold the old and the new however merged."""
        rows = Rows.joined([self.rows, *(segment.rows for segment in new)])
        memories = MemoryVersions.joined([self.memories, *(segment.memories for segment in new)])
        sources = SourceVersions.joined([self.sources, *(segment.sources for segment in new)])
        windows = Windows.joined([self.windows, *(segment.windows for segment in new)])
        new_memories, new_windows = slice(len(self.memories), None), slice(len(self.windows), None)
        source_ids, first_versions, numbers = np.unique(
            sources.source, return_index=True, return_inverse=True
        )
        new_sources = first_versions[source_ids.searchsorted(memories.source[new_memories])]
        return Corpus(
            segments=tuple(segments),
            rows=rows,
            memories=memories,
            further_sources=FurtherSources.joined([self.further_sources, *(s.further_sources for s in new)]),
            sources=sources,
            windows=windows,
            memory_until=_until(self.memory_until, memories),
            source_until=_until(self.source_until, sources),
            memory_row=np.append(self.memory_row, rows.position.searchsorted(memories.wording[new_memories])),
            window_row=np.append(self.window_row, rows.position.searchsorted(windows.wording[new_windows])),
            memory_source=np.append(self.memory_source, new_sources),
            source_number=first_versions[numbers],
        )

    def rows_holding(self, term: int) -> tuple[Column, Column]:
        """The rows, and how often each holds the term."""
        rows, counts, first_row = [], [], 0
        for segment in self.segments:
            segment_rows, segment_counts = segment.postings.find(term)
            rows.append(segment_rows + np.int64(first_row))
            counts.append(segment_counts)
            first_row += len(segment.rows)
        return np.concatenate(rows), np.concatenate(counts)


def _until(known: Column, versions: MemoryVersions | SourceVersions) -> Column:
    until = np.append(known, np.full(len(versions) - len(known), NEVER))
    replacing = len(known) + np.flatnonzero(versions.replaces[len(known) :])
    until[versions.position.searchsorted(versions.replaces[replacing])] = versions.position[replacing]
    return until
