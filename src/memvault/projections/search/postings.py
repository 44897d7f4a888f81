"""For each term, the rows that hold it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from memvault.projections.search.tables import Column

COUNT_MAX = 255


@dataclass(frozen=True)
class Postings:
    terms: Column
    """Sorted. The postings of `terms[i]` lie from `starts[i]` to `starts[i + 1]`."""
    starts: Column
    rows: Column
    counts: Column

    @classmethod
    def of(cls, documents: Sequence[Counter[int]]) -> "Postings":
        terms = np.fromiter(chain.from_iterable(documents), np.uint64)
        counts = np.fromiter(chain.from_iterable(document.values() for document in documents), np.int64)
        rows = np.repeat(np.arange(len(documents), dtype=np.int32), [len(document) for document in documents])
        return cls._grouped(terms, rows, np.minimum(counts, COUNT_MAX).astype(np.uint8))

    def followed_by(self, later: "Postings", first_later_row: int) -> "Postings":
        return self._grouped(
            np.concatenate([np.repeat(part.terms, np.diff(part.starts)) for part in (self, later)]),
            np.concatenate([self.rows, later.rows + np.int32(first_later_row)]),
            np.concatenate([self.counts, later.counts]),
        )

    def find(self, term: int) -> tuple[Column, Column]:
        index = self.terms.searchsorted(np.uint64(term))
        found = index < len(self.terms) and self.terms[index] == term
        span = slice(self.starts[index], self.starts[index + 1]) if found else slice(0)
        return self.rows[span], self.counts[span]

    @classmethod
    def _grouped(cls, terms: Column, rows: Column, counts: Column) -> "Postings":
        order = np.argsort(terms, kind="stable")
        terms = terms[order]
        starts = np.flatnonzero(np.concatenate([np.ones(min(1, len(terms)), bool), terms[1:] != terms[:-1]]))
        return cls(terms[starts], np.append(starts, len(terms)), rows[order], counts[order])
