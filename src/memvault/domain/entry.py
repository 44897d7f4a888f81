"""The ledger holds versions of records: an entry is one version of one record of one subject."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Generic, Self, TypeVar

from memvault.domain.value import Value


class Record(Value):
    entry_kind: ClassVar[str]

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


R = TypeVar("R", bound=Record)
R_co = TypeVar("R_co", bound=Record, covariant=True)


@dataclass(frozen=True, slots=True)
class Entry(Generic[R_co]):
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
