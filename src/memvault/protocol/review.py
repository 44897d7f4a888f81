from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from memvault.domain.contract import Right
from memvault.domain.fields import Name, NoteText, ValueText
from memvault.protocol.base import Operation, Reply, WorkspaceRequest, WriteRequest
from memvault.protocol.memories import MemoryView


class Queue(StrEnum):
    ADMISSION = "admission"
    STALENESS = "staleness"
    CONFLICT = "conflict"
    PERMISSION = "permission"
    NEW_TYPE = "new_type"
    ONTOLOGY = "ontology"


class ReviewGroup(Reply):
    """Items with one cause. One decision can settle them all."""

    id: str
    """It decides those in `items` as they are now, and is refused once the group has changed."""
    queue: Queue
    blocked_by: str
    question: str
    count: int
    items: tuple[MemoryView, ...]
    pinned_ids: tuple[str, ...] = ()
    """For each of `items`, an id that decides it only while it is as shown here."""


class ReviewRequest(WorkspaceRequest):
    queue: Queue | None = None
    group: Name | None = None
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(5, ge=0, le=200)
    """Items to show of each group."""


class ReviewReply(Reply):
    groups: tuple[ReviewGroup, ...]
    pending_verification: int


class Verdict(StrEnum):
    APPROVE = "approve"
    EDIT = "edit"
    REJECT = "reject"


class DecideRequest(WriteRequest):
    verdict: Verdict
    ids: tuple[Name, ...] = Field(min_length=1, max_length=10_000)
    """Of items, or of groups; or the name of a queue. What was not listed as it is now is refused."""
    text: NoteText | None = None
    subject: Name | None = None
    key: Name | None = None
    value: ValueText | None = None
    type: Name | None = None

    @property
    def edits(self) -> dict[str, str]:
        return self.model_dump(include={"text", "subject", "key", "value", "type"}, exclude_none=True)

    @model_validator(mode="after")
    def _edits_suit_the_verdict(self) -> Self:
        if bool(self.edits) != (self.verdict is Verdict.EDIT):
            raise ValueError("an edit, and only an edit, gives a new text, subject, key, value or type")
        return self


class DecideReply(Reply):
    decided: tuple[str, ...]


REVIEW = Operation(
    "review", "GET", "/v1/review", Right.MANAGE, ReviewRequest, ReviewReply, "What waits for the owner"
)
DECIDE = Operation(
    "review", "POST", "/v1/review/decide", Right.MANAGE, DecideRequest, DecideReply, "Approve, edit or reject"
)
