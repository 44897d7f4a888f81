"""The columns of the search index. Every table is in ledger order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from enum import IntFlag, auto
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]


@dataclass(frozen=True)
class Table:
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
    CLAIM = auto()
    ASKS = auto()
    MENTIONS_TIME = auto()
    DATED = auto()
    """It gives its own time."""
    BY_ASSISTANT = auto()
    FRONT_MATTER = auto()
    NOT_ENGLISH = auto()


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
