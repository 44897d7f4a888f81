"""An immutable piece of the index: what one stretch of the ledger says about one workspace, as columns."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntFlag, auto
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from memvault.domain.claim import Claim
from memvault.domain.clock import to_micros
from memvault.domain.entry import Entry, Record, id_number
from memvault.domain.memory import Memory, Vectors
from memvault.domain.source import Source
from memvault.text.languages import is_in_another_language
from memvault.text.named_times import mentions_time
from memvault.text.terms import document_terms, fold, name_term

Column = NDArray[Any]

COUNT_MAX = 255

_ASSISTANTS = frozenset(("assistant", "ai", "bot", "model", "chatgpt", "gpt", "claude", "codex", "gemini"))
_DIGIT = re.compile(r"\d")
_PROPERTY = re.compile(r"[\w -]+:")

FOLLOWED_KINDS = (Memory, Claim, Vectors, Source)


@dataclass(frozen=True)
class Table:
    """Columns of one length, in ledger order."""

    types: ClassVar[dict[str, type[np.generic]]] = {}
    """Columns that are not 64-bit signed integers."""

    position: Column

    def __len__(self) -> int:
        return len(self.position)

    @classmethod
    def of(cls, rows: Iterable[tuple[Any, ...]]) -> Self:
        names = [field.name for field in fields(cls)]
        columns = list(zip(*rows, strict=True)) or [()] * len(names)
        return cls(*(np.array(c, cls.types.get(n, np.int64)) for n, c in zip(names, columns, strict=True)))

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(table, f.name) for table in tables]) for f in fields(cls)))


class Trait(IntFlag):
    """What the ranker knows of a wording besides its terms and vectors."""

    CLAIM = auto()
    ASKS = auto()
    MENTIONS_TIME = auto()
    DATED = auto()
    """It gives its own time."""
    BY_ASSISTANT = auto()
    FRONT_MATTER = auto()
    NOT_ENGLISH = auto()
    SPOKEN_FIGURE = auto()
    """It is a dated message with a digit in it."""


@dataclass(frozen=True)
class Rows(Table):
    """One row for each wording of a memory. Postings and vectors point here."""

    types: ClassVar = {
        "words": np.int32,
        "message_parts": np.int32,
        "speaker": np.uint32,
        "speaker_name": np.uint64,
        "session": np.uint32,
        "message": np.uint32,
        "traits": np.uint16,
    }

    words: Column
    message_parts: Column
    speaker: Column
    speaker_name: Column
    """As a search term."""
    session: Column
    """0 for what is no part of a conversation."""
    message: Column
    traits: Column

    @property
    def is_claim(self) -> Column:
        return self.have(Trait.CLAIM, slice(None))

    def have(self, trait: Trait, rows: Column | int | slice) -> Column:
        holding: Column = self.traits[rows] & np.uint16(trait) != 0
        return holding


@dataclass(frozen=True)
class MemoryVersions(Table):
    """What the gate and the ranker need to know of each version of a memory."""

    types: ClassVar = {"memory": np.uint64, "source": np.uint64, "revoked": np.bool_, "successor": np.uint64}

    replaces: Column
    wording: Column
    memory: Column
    source: Column
    valid_from: Column
    valid_to: Column
    said_at: Column
    revoked: Column
    successor: Column
    """The memory that superseded or corrected it, or 0."""
    own_end: Column


@dataclass(frozen=True)
class FurtherSources(Table):
    """For a version that cites several sources, each but the first."""

    types: ClassVar = {"source": np.uint64}

    source: Column


@dataclass(frozen=True)
class SourceVersions(Table):
    """What the gate needs to know of each version of a source."""

    types: ClassVar = {"source": np.uint64, "sensitivity": np.int8, "domain": np.int8, "revoked": np.bool_}

    replaces: Column
    source: Column
    missing_since: Column
    sensitivity: Column
    domain: Column
    revoked: Column


@dataclass(frozen=True)
class Windows(Table):
    """One row for each vector."""

    types: ClassVar = {"inverse_norm": np.float32}

    wording: Column
    inverse_norm: Column


@dataclass(frozen=True)
class Postings:
    """For each term, the rows that hold it."""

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
    """The tables for the entries after one ledger position, up to and including another."""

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
                    rows.append(_row_columns(position, record, words))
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


def direction(vector: bytes) -> Column:
    """Of an embedding. The product of two is their cosine."""
    values = np.frombuffer(vector, np.int8)
    return values * inverse_norm(values)


def _stacked(vectors: Sequence[Column]) -> Column:
    return np.vstack(vectors) if vectors else np.zeros((0, 0), np.int8)


def _row_columns(position: int, memory: Memory, words: int) -> tuple[int, ...]:
    evidence, speaker = memory.evidence[0], memory.speaker or ""
    is_message = evidence.locator.message is not None and not isinstance(memory, Claim)
    return (
        position,
        words,
        memory.message_parts,
        _number(speaker),
        name_term(speaker) if is_message else 0,
        _number(f"{evidence.source} {memory.session}") if is_message else 0,
        _number(evidence.locator.message or ""),
        _traits(memory, is_message=is_message),
    )


def _traits(memory: Memory, *, is_message: bool) -> int:
    locator, text = memory.evidence[0].locator, memory.text
    is_at_the_top = locator.lines is not None and locator.lines[0] == 2 and locator.section is None
    holds = {
        Trait.CLAIM: isinstance(memory, Claim) and not memory.is_a_sentence,
        Trait.ASKS: "?" in text or "？" in text,
        Trait.MENTIONS_TIME: is_message and mentions_time(fold(text)),
        Trait.DATED: memory.said_at,
        Trait.SPOKEN_FIGURE: is_message and memory.said_at and _DIGIT.search(text),
        Trait.BY_ASSISTANT: is_message and (memory.speaker or "").lower() in _ASSISTANTS,
        Trait.FRONT_MATTER: is_at_the_top and not isinstance(memory, Claim) and _PROPERTY.match(text),
        Trait.NOT_ENGLISH: is_in_another_language(text),
    }
    return sum(trait for trait, held in holds.items() if held)


def _number(name: str) -> int:
    return zlib.crc32(name.encode()) or 1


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
