from pydantic import Field

from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name
from memvault.domain.job import JobKind, JobState
from memvault.domain.source import SourceState
from memvault.protocol.base import Operation, Reply, Request


class JobGroup(Reply):
    kind: JobKind
    state: JobState
    jobs: int
    note: str | None


class WorkspaceStatus(Reply):
    name: str
    sources: dict[SourceState, int]
    memories: int
    """Those that can be recalled now."""
    to_review: int


class StatusReply(Reply):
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
    name: str
    ok: bool
    detail: str


class DoctorReply(Reply):
    ok: bool
    checks: tuple[Check, ...]


class Damage(Reply):
    what: str
    problem: str


class VerifyReply(Reply):
    ok: bool
    entries: int
    snapshots: int
    citations: int
    damage: tuple[Damage, ...]


class MendRequest(Request):
    directory: Line | None = None
    """A backup folder on the vault's machine. Without one, every folder that the vault knows."""
    give_up: Name | None = None
    """The code of an earlier reply. What that listed is given up, if it still cannot be mended."""


class MendReply(Reply):
    ok: bool
    """Whether no damage stands any more."""
    entries: int
    keys: int
    files: int
    jobs: int
    """Those that could not be read, and were dropped."""
    reindexed: bool
    """Whether SQLite's own indexes had to be made again."""
    unmended: tuple[Damage, ...]
    """What no backup within reach holds."""
    withheld: tuple[str, ...]
    """The ids that this costs. An id with a kind after it loses only that record."""
    give_up: str | None
    """The code that gives up exactly these."""
    given_up: bool
    notices: tuple[str, ...] = ()


class RunJobsRequest(Request):
    workspace: Name | None = None
    kinds: tuple[JobKind, ...] = tuple(JobKind)
    seconds: float = Field(2, ge=0, le=60)
    """Return after about this long, finished or not."""
    retry: bool = False
    """First make dead and postponed jobs due again."""
    source: Name | None = None
    """Only the jobs that begin with a passage of the source with this id."""


class RunJobsReply(Reply):
    remaining: int
    """Jobs that are waiting or running."""
    notices: tuple[str, ...] = ()


class RebuildReply(Reply):
    workspaces: int
    memories: int


STATUS = Operation("status", "GET", "/v1/status", Right.MANAGE, Request, StatusReply, "What the vault holds")
DOCTOR = Operation("doctor", "GET", "/v1/doctor", Right.MANAGE, Request, DoctorReply, "Check the set-up")
VERIFY = Operation(
    "verify", "POST", "/v1/verify", Right.MANAGE, Request, VerifyReply, "Check chain, snapshots and citations"
)
MEND = Operation("mend", "POST", "/v1/mend", Right.MANAGE, MendRequest, MendReply, "Mend damage from backups")
RUN_JOBS = Operation(
    "jobs", "POST", "/v1/jobs/run", Right.MANAGE, RunJobsRequest, RunJobsReply, "Run waiting jobs"
)
REBUILD = Operation(
    "rebuild",
    "POST",
    "/v1/rebuild",
    Right.MANAGE,
    Request,
    RebuildReply,
    "Rebuild projections from the ledger",
)
