"""All that the index holds of one workspace."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from memvault.core.search.segment import (
    Column,
    FurtherSources,
    MemoryVersions,
    Rows,
    Segment,
    SourceVersions,
    Windows,
)
from memvault.domain.clock import NEVER

T = TypeVar("T")

REMEMBERED_MAX = 12


def _no_numbers() -> Column:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Corpus:
    """A workspace's segments seen as one. It is immutable, so a recall needs no lock."""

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

    _remembered: dict[Hashable, Any] = field(default_factory=dict, compare=False)

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what costs a pass over every row. It outlives new vectors, so it must not depend on them.

        Nor must it refer to this corpus, which would then linger.
        """
        value: T | None = self._remembered.get(key)
        if value is None:
            for oldest in list(self._remembered)[:-REMEMBERED_MAX]:
                self._remembered.pop(oldest, None)
            value = self._remembered[key] = compute()
        return value

    def interval_of(self, moment: int) -> int:
        """Nothing starts or ends between two moments of one interval."""
        return int(self.remembered("intervals", self._turning_points).searchsorted(moment, side="right"))

    def _turning_points(self) -> Column:
        memories = self.memories
        columns = (memories.valid_from, memories.valid_to, memories.own_end, self.sources.missing_since)
        # Neighbours mostly share their times, so dropping repeats first leaves little to sort.
        return np.unique(np.concatenate([np.append(c[:1], c[1:][c[1:] != c[:-1]]) for c in columns]))

    @cached_property
    def has_successors(self) -> bool:
        return bool(self.memories.successor.any())

    def windows_of(self, rows: Column) -> tuple[Column, Column]:
        """Their windows in order, and for each the index in `rows` of its own."""
        order, owners = self._windows_by_row
        starts, ends = owners.searchsorted(rows), owners.searchsorted(rows, side="right")
        owner = np.repeat(np.arange(len(rows)), ends - starts)
        return order[starts[owner] + np.arange(len(owner)) - owner.searchsorted(owner)], owner

    @cached_property
    def _windows_by_row(self) -> tuple[Column, Column]:
        order = np.argsort(self.window_row, kind="stable")
        return order, self.window_row[order]

    def vectors_of(self, windows: Column) -> Column:
        """At unit length."""
        matrices = self.matrices
        vectors, start = np.zeros((len(windows), matrices[0].shape[1] if matrices else 1), np.float32), 0
        for matrix in matrices:
            inside = np.flatnonzero((start <= windows) & (windows < start + len(matrix)))
            vectors[inside] = matrix[windows[inside] - start]
            start += len(matrix)
        unit: Column = vectors * self.windows.inverse_norm[windows, None]
        return unit

    @property
    def matrices(self) -> list[Column]:
        return [segment.vectors for segment in self.segments if len(segment.vectors)]

    @property
    def through(self) -> int:
        return self.segments[-1].through if self.segments else 0

    @property
    def last_revised(self) -> int:
        """The position of the latest version of a memory or source. Only vectors came after it."""
        return max((int(each.position[-1]) for each in (self.memories, self.sources) if len(each)), default=0)

    def extended(self, new: Sequence[Segment], segments: Sequence[Segment]) -> "Corpus":
        """Add `new`, and from now on search `segments`, which hold the old and the new however merged."""
        # Most writes of an import bring vectors alone, and leave what the gate found as it was.
        revised = any(len(segment.memories) or len(segment.sources) for segment in new)
        corpus = self._with_versions(new) if revised else self
        windows = Windows.joined([self.windows, *(segment.windows for segment in new)])
        new_rows = corpus.rows.position.searchsorted(windows.wording[len(self.windows) :])
        return replace(
            corpus, segments=tuple(segments), windows=windows, window_row=np.append(self.window_row, new_rows)
        )

    def lacks_versions(self, new: Sequence[Segment]) -> bool:
        """Whether `new` refers to a position that neither it nor this corpus holds."""
        tables = [self.memories, self.sources, *(each for s in new for each in (s.memories, s.sources))]
        columns = (
            (s.memories.replaces, s.memories.wording, s.sources.replaces, s.windows.wording) for s in new
        )
        wanted = np.concatenate([_no_numbers(), *(column for each in columns for column in each)])
        for positions in (table.position for table in tables if len(table)):
            wanted = wanted[positions.take(positions.searchsorted(wanted), mode="clip") != wanted]
        return bool(wanted.any())

    def unknown_sources(self, new: Sequence[Segment]) -> Column:
        """Those that the memories of `new` cite, and of which there is no version."""
        cited = [segment.memories.source for segment in new if len(segment.memories)]
        if not cited:
            return _no_numbers()
        known = np.concatenate([self.sources.source, *(segment.sources.source for segment in new)])
        return np.setdiff1d(np.concatenate(cited), known)

    def _with_versions(self, new: Sequence[Segment]) -> "Corpus":
        rows = Rows.joined([self.rows, *(segment.rows for segment in new)])
        memories = MemoryVersions.joined([self.memories, *(segment.memories for segment in new)])
        sources = SourceVersions.joined([self.sources, *(segment.sources for segment in new)])
        new_memories = slice(len(self.memories), None)
        source_ids, first_versions, numbers = np.unique(
            sources.source, return_index=True, return_inverse=True
        )
        new_sources = first_versions[source_ids.searchsorted(memories.source[new_memories])]
        return Corpus(
            rows=rows,
            memories=memories,
            further_sources=FurtherSources.joined([self.further_sources, *(s.further_sources for s in new)]),
            sources=sources,
            memory_until=_until(self.memory_until, memories),
            source_until=_until(self.source_until, sources),
            memory_row=np.append(self.memory_row, rows.position.searchsorted(memories.wording[new_memories])),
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
