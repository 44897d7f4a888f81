from typing import Self

from pydantic import Field, model_validator

from memvault.domain.attestation import Attestation
from memvault.domain.claim import CandidateState
from memvault.domain.contract import Right
from memvault.domain.fields import Moment, Name
from memvault.domain.query import Receipt
from memvault.protocol.base import Operation, Reply, WorkspaceRequest
from memvault.protocol.memories import MemoryView


class HistoryRequest(WorkspaceRequest):
    id: Name | None = None
    """Any claim of the subject and key, or a passage."""
    subject: Name | None = None
    key: Name | None = None
    known_at: Moment | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if (self.id is None) == (self.subject is None):
            raise ValueError("give either an id, or a subject")
        return self


class HistoryReply(Reply):
    memories: tuple[MemoryView, ...]
    """By key, then valid time. `recorded_at` is when each was first learned."""


class InspectRequest(WorkspaceRequest):
    id: Name


class InspectReply(Reply):
    memory: MemoryView
    versions: tuple[MemoryView, ...]
    """What the vault held of it at each recorded time, oldest first."""
    admission: CandidateState | None = None
    """Absent where the owner wrote or imported it."""
    attestations: tuple[Attestation, ...] = ()
    public_key: str
    derivation: Receipt | None = None
    dependants: tuple[str, ...] = ()


class OpenRequest(WorkspaceRequest):
    id: Name
    around: int = Field(2, ge=0, le=20)
    """How many passages to show on each side."""


class OpenReply(Reply):
    memory: MemoryView
    passages: tuple[MemoryView, ...]
    """The cited passage and its neighbours, in the source's order."""


OPEN = Operation(
    "history", "POST", "/v1/citations/open", Right.READ, OpenRequest, OpenReply, "A citation in its place"
)
HISTORY = Operation(
    "history", "POST", "/v1/history", Right.READ, HistoryRequest, HistoryReply, "Every value over time"
)
INSPECT = Operation(
    "history", "POST", "/v1/inspect", Right.READ, InspectRequest, InspectReply, "One memory in full"
)
