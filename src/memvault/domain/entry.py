"""Records, entries and ids. An entry of the ledger is one version of one record of one subject.

An id is opaque: a prefix and 64 bits, so that the search index can hold one as an integer.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar, Generic, Self, TypeVar

from memvault.domain.value import Value

ID_BYTES = 8
PSEUDONYM_MARK = "0" * 5
"""How the digits of an id start that an export has put in the place of another."""
SHA256_PADDING = "0" * 48
"""With the digits of a purged snapshot's id after it, this stands for that snapshot's SHA-256."""


class Record(Value):
    """A value that the ledger stores, under the name `entry_kind`."""

    entry_kind: ClassVar[str]

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


R = TypeVar("R", bound=Record)
R_co = TypeVar("R_co", bound=Record, covariant=True)


@dataclass(frozen=True, slots=True)
class Entry(Generic[R_co]):
    """One version of a record, with its place in the ledger."""

    position: int
    recorded_at: datetime
    subject: str
    workspace: str | None
    parent: str | None
    replaces: int | None
    """The position of the record's previous version."""
    record: R_co

    def holding(self, record: R) -> "Entry[R]":
        return Entry(
            self.position, self.recorded_at, self.subject, self.workspace, self.parent, self.replaces, record
        )


class Workspace(Record):
    """The boundary of isolation inside a vault."""

    entry_kind = "workspace"

    name: str
    shared: bool = False
    """Every session recalls from it, besides its own project."""
    multilingual: bool = False
    """Its vectors are those of the multilingual model."""


class Written(Record):
    """What a request wrote, so that a second delivery of it gets the same reply."""

    entry_kind = "written"

    memories: tuple[str, ...]
    withdrawn: tuple[str, ...] = ()
    secrets: int = 0


class IdKind(StrEnum):
    """The prefix of an id."""

    WORKSPACE = "ws"
    SOURCE = "src"
    SNAPSHOT = "snap"
    MEMORY = "mem"
    TOKEN = "tok"
    IMPORT = "imp"
    EVENT = "evt"
    JOURNAL = "jrn"
    ACTION = "act"
    EPISODE = "epi"
    PURGE = "prg"
    BAR = "bar"
    LOSS = "loss"
    BACKUP_FOLDER = "dir"
    RESTORATION = "rst"
    POLICY = "pol"
    CLOCK = "clk"
    PLACE = "place"
    SLOT = "slot"
    RULING = "rule"
    GROUP = "grp"
    WRITE = "wr"


def id_from_bytes(kind: IdKind, raw: bytes) -> str:
    return f"{kind}_{raw[:ID_BYTES].hex()}"


def new_id(kind: IdKind) -> str:
    return id_from_bytes(kind, secrets.token_bytes(ID_BYTES))


def id_number(identifier: str) -> int:
    return int(identifier[-2 * ID_BYTES :], 16)


def id_from_number(kind: IdKind, number: int) -> str:
    return id_from_bytes(kind, number.to_bytes(ID_BYTES))
