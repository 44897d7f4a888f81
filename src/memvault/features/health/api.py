"""What `status`, `doctor` and `readiness` ask for and answer."""

from enum import StrEnum

from pydantic import AwareDatetime

from memvault.domain.contract import Right
from memvault.domain.job import JobKind, JobState
from memvault.domain.operation import Operation, Reply, Request
from memvault.domain.source import SourceState
from memvault.domain.value import Value


class JobGroup(Reply):
    """The jobs of one kind in one state."""

    kind: JobKind
    state: JobState
    jobs: int
    note: str | None


class WorkspaceStatus(Reply):
    """What one workspace holds."""

    name: str
    sources: dict[SourceState, int]
    memories: int
    """Those that can be recalled now."""
    to_review: int


class StatusReply(Reply):
    """What the vault holds, what it is busy with, and what needs its owner."""

    version: str
    format: int
    ledger_entries: int
    workspaces: tuple[WorkspaceStatus, ...]
    jobs: tuple[JobGroup, ...]
    restored_from: str | None = None
    """The backup of the latest restore."""
    warnings: tuple[str, ...] = ()
    """What needs the owner. A client adds its own: that a server contradicts the checkpoint it kept."""
    reminders: tuple[str, ...] = ()
    """What the owner has yet to do for the vault to outlive its disk."""


class Check(Reply):
    """The result of one health check."""

    name: str
    ok: bool
    detail: str


class DoctorReply(Reply):
    """The outcome of every check."""

    ok: bool
    checks: tuple[Check, ...]


class Safeguards(Reply):
    """What only the vault's own machine can say about its readiness."""

    configuration: tuple[Check, ...]
    is_stack: bool
    off_disk_backup_at: AwareDatetime | None
    recovery_key_exported: bool


class Level(StrEnum):
    """A level of readiness. Each includes those before it."""

    CONTRACT = "contract"
    RUNTIME = "runtime"
    PRODUCTION = "production"


class ReadinessReport(Value):
    """The checks of each level up to one."""

    level: Level
    ok: bool
    checks: dict[Level, tuple[Check, ...]]


STATUS = Operation(
    "features.health.reports", "GET", "/v1/status", Right.MANAGE, Request, StatusReply, "What the vault holds"
)


DOCTOR = Operation(
    "features.health.reports", "GET", "/v1/doctor", Right.MANAGE, Request, DoctorReply, "Check the set-up"
)


SAFEGUARDS = Operation(
    "features.health.reports",
    "GET",
    "/v1/safeguards",
    Right.MANAGE,
    Request,
    Safeguards,
    "What readiness rests on",
)
