from enum import StrEnum
from typing import Literal

from pydantic import Field

from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Right
from memvault.domain.limits import ReadLimits
from memvault.domain.reading import Format
from memvault.domain.source import SourceKind, SourceState
from memvault.domain.value import Value
from memvault.protocol.base import Line, Name, Operation, Reply, Request, Sha256, WriteRequest

STAGE_PATH = "/v1/import/stage"
COMMIT_FILES_MAX = 100


class SecretPreview(Reply):
    kind: str
    where: str
    masked: str


class Preview(Reply):
    """What committing a staged file would add."""

    sha256: str
    passages: int
    secret_count: int = 0
    secrets: tuple[SecretPreview, ...] = ()
    """The first few."""
    warnings: tuple[str, ...] = ()


class Provenance(Value):
    kind: SourceKind | None = None
    owner: Name | None = None
    """Defaults to the caller's name."""
    reason: Line | None = None
    sensitivity: Sensitivity | None = None
    """Left out, a known source keeps its own and a new one gets the default."""


class StagedFile(Value):
    source_id: Name | None = None
    location: Line
    client: Name | None = None
    root: Line | None = None
    label: Line
    format: Format
    sha256: Sha256


class AbsentFile(Value):
    source_id: Name
    state: Literal[SourceState.MISSING, SourceState.UNAVAILABLE]
    reason: Line | None = None


class CommitRequest(WriteRequest):
    import_id: Name
    provenance: Provenance = Field(default_factory=Provenance)
    files: tuple[StagedFile, ...] = Field((), max_length=COMMIT_FILES_MAX)
    absent: tuple[AbsentFile, ...] = Field((), max_length=COMMIT_FILES_MAX)


class FileOutcome(StrEnum):
    COMMITTED = "committed"
    UNCHANGED = "unchanged"
    NOT_STAGED = "not_staged"


class CommittedFile(Reply):
    outcome: FileOutcome
    source_id: str | None = None
    passages_added: int = 0
    passages_ended: int = 0


class CommitReply(Reply):
    files: tuple[CommittedFile, ...]
    """In the order of the request."""


class StagedKey(Value):
    sha256: Sha256
    format: Format


class DiscardRequest(Request):
    files: tuple[StagedKey, ...] = Field(max_length=COMMIT_FILES_MAX)


class LimitsReply(Reply):
    limits: ReadLimits


COMMIT = Operation(
    "importing", "POST", "/v1/import/commit", Right.MANAGE, CommitRequest, CommitReply, "Commit staged files"
)
DISCARD = Operation(
    "importing", "POST", "/v1/import/discard", Right.MANAGE, DiscardRequest, Reply, "Drop staged files"
)
LIMITS = Operation(
    "importing", "GET", "/v1/import/limits", Right.MANAGE, Request, LimitsReply, "Limits on imported files"
)
