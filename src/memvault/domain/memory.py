"""Memories, the evidence they rest on, and their vectors."""

from datetime import datetime
from typing import Self, TypeVar

from pydantic import AwareDatetime

from memvault.domain.entry import Entry, Record
from memvault.domain.freshness import Conditions, Freshness
from memvault.domain.reading import Locator
from memvault.domain.value import Value
from memvault.text.secrets.finding import MASK


class Withdrawal(Value):
    """The owner's word that a memory never was true: a correction, or without `corrected_by` a retraction."""

    reason: str | None = None
    corrected_by: str | None = None


class Replacement(Value):
    """A later memory on the same matter. A certain one ends the memory that it replaces."""

    by: str
    at: AwareDatetime
    is_certain: bool
    chance: float = 1
    judge: str
    """A model's version, or who said so."""
    own_end: AwareDatetime | None = None
    """Where a passage would have ended without it."""
    sentence: int | None = None
    """Which of a passage's sentences is replaced, from 0, where it was only that one that was compared."""


class Evidence(Value):
    """The place in a snapshot that a memory rests on."""

    source: str
    snapshot: str
    locator: Locator
    excerpt: str | None = None
    """The cited text, with secrets masked. Left out where it is the memory's own text."""
    passage: str | None = None
    """The passage that a claim was taken from."""


class Memory(Record):
    """What recall returns. On its own it is a passage; a claim is a memory with more to it."""

    entry_kind = "memory"

    text: str
    context: tuple[str, ...] = ()
    """The title and heading path, indexed with the text."""
    speaker: str | None = None
    session: str | None = None
    said_at: AwareDatetime | None = None
    """The time that the message or document gives itself."""
    message_parts: int = 1
    """How many passages its message was cut into."""
    evidence: tuple[Evidence, ...]
    valid_from: AwareDatetime
    valid_to: AwareDatetime | None = None
    in_source: bool = True
    """False once an import found the passage gone from its source."""
    withdrawal: Withdrawal | None = None
    conditions: Conditions = ()
    worded_at: int | None = None
    """The position of an earlier version with the same indexed text, whose index row this one shares."""
    replaces: tuple[str, ...] = ()
    """The memories that whoever wrote it named as replaced by it."""
    replacement: Replacement | None = None

    @property
    def indexed_text(self) -> str:
        spoken = f"{self.speaker}: {self.text}" if self.speaker else self.text
        return "\n".join((" > ".join(self.context), spoken)).lstrip("\n")

    @property
    def recallable_from(self) -> datetime | None:
        return None if self.withdrawal else self.valid_from

    @property
    def is_revoked(self) -> bool:
        return Freshness.DO_NOT_USE in self.conditions

    @property
    def successor(self) -> str | None:
        """What ended it."""
        if self.withdrawal:
            return self.withdrawal.corrected_by
        return self.replacement.by if self.replacement and self.replacement.is_certain else None

    @property
    def own_end(self) -> datetime | None:
        """Where it would end if nothing superseded it."""
        return self.replacement.own_end if self.replacement else self.valid_to

    def replaced(self, replacement: Replacement | None) -> Self:
        """With that replacement in place of any that it had."""
        own_end = self.own_end
        ended_at = max(replacement.at, self.valid_from) if replacement and replacement.is_certain else None
        return self.but(
            replacement=replacement and replacement.model_copy(update={"own_end": own_end}),
            valid_to=min(filter(None, (own_end, ended_at)), default=None),
        )

    def quotes(self, evidence: Evidence) -> list[str]:
        return verbatim_parts(evidence.excerpt or self.text)

    @property
    def sourced_quotes(self) -> set[tuple[str, str]]:
        """Each quote, after the id of its source."""
        return {(evidence.source, quote) for evidence in self.evidence for quote in self.quotes(evidence)}

    def has_ended(self, clock: datetime) -> bool:
        if self.withdrawal or self.valid_to == self.valid_from:
            return True
        return self.valid_to is not None and self.valid_to <= clock


class ReplacedBy(Record):
    """A link from a memory to one that has replaced it, so that it follows what becomes of that."""

    entry_kind = "replaced_by"


class Vectors(Record):
    """The embedding of one wording of a memory."""

    entry_kind = "vectors"

    worded_at: int
    model: str
    windows: tuple[bytes, ...]
    """int8 vectors that between them cover the whole text."""


def verbatim_parts(masked: str) -> list[str]:
    return [part for piece in masked.split(MASK) if (part := piece.strip())]


def wording_of(entry: Entry[Memory]) -> int:
    return entry.record.worded_at or entry.position


M = TypeVar("M", bound=Memory)


def next_version(entry: Entry[Memory], memory: M) -> M:
    """`memory` as the version after `entry`, needing a new index row only if its wording differs."""
    reworded = memory.indexed_text != entry.record.indexed_text
    return memory.but(worded_at=None if reworded else wording_of(entry))
