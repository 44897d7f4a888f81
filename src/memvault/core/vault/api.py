"""The requests, replies and operations of the vault as a whole, and what it and its workers agree on."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name
from memvault.domain.job import JobKind
from memvault.domain.operation import Operation, Reply, Request
from memvault.domain.policy import FolderRule, Policy
from memvault.domain.value import Value


class Damage(Reply):
    """One damaged thing."""

    what: str
    problem: str


class VerifyReply(Reply):
    """How much was checked, and what of it is damaged."""

    ok: bool
    entries: int
    snapshots: int
    citations: int
    damage: tuple[Damage, ...]


class RunJobsRequest(Request):
    """Asks for waiting jobs to be run now."""

    workspace: Name | None = None
    kinds: tuple[JobKind, ...] = tuple(JobKind)
    seconds: float = Field(2, ge=0, le=60)
    """Return after about this long, finished or not."""
    retry: bool = False
    """First make dead and postponed jobs due again."""
    source: Name | None = None
    """Only the jobs that begin with a passage of the source with this id."""


class RunJobsReply(Reply):
    """How many jobs are left."""

    remaining: int
    """Jobs that are waiting or running."""
    notices: tuple[str, ...] = ()


class RebuildReply(Reply):
    """How much was indexed again."""

    workspaces: int
    memories: int


VERIFY = Operation(
    "core.vault.verify",
    "POST",
    "/v1/verify",
    Right.MANAGE,
    Request,
    VerifyReply,
    "Check chain, snapshots and citations",
)
RUN_JOBS = Operation(
    "core.vault.jobs", "POST", "/v1/jobs/run", Right.MANAGE, RunJobsRequest, RunJobsReply, "Run waiting jobs"
)
REBUILD = Operation(
    "core.search.index",
    "POST",
    "/v1/rebuild",
    Right.MANAGE,
    Request,
    RebuildReply,
    "Rebuild projections from the ledger",
)


class ProjectionState(StrEnum):
    """Whether a projection has followed the ledger."""

    CURRENT = "current"
    BEHIND = "behind"
    DOWN = "down"
    OFF = "off"


class ProjectionStatus(Reply):
    """How far one projection lags."""

    name: str
    state: ProjectionState
    behind: int = 0
    """In ledger entries."""
    detail: str = ""


class ProjectionsReply(Reply):
    """How far each projection lags."""

    projections: tuple[ProjectionStatus, ...]


class ResyncRequest(Request):
    """Names a projection to bring in line."""

    name: Name


PROJECTIONS = Operation(
    "core.vault.projections",
    "GET",
    "/v1/projections",
    Right.MANAGE,
    Request,
    ProjectionsReply,
    "How far each projection lags",
)
RESYNC = Operation(
    "core.vault.projections",
    "POST",
    "/v1/projections/resync",
    Right.MANAGE,
    ResyncRequest,
    ProjectionStatus,
    "Bring a projection in line with the ledger",
)


class DayUsage(Reply):
    """One day's use of the provider for one purpose."""

    day: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int


class ProviderReply(Reply):
    """The provider, its state and its usage."""

    provider: str | None
    paused: bool
    outage: str | None
    tokens_today: int
    daily_tokens: int
    usage: tuple[DayUsage, ...]
    """The last 30 days, in UTC."""


class PauseRequest(Request):
    """Pauses the provider, or resumes it."""

    paused: bool


PROVIDER = Operation(
    "core.vault.usage",
    "GET",
    "/v1/provider",
    Right.MANAGE,
    Request,
    ProviderReply,
    "The provider and its usage",
)
PAUSE = Operation(
    "core.vault.usage",
    "POST",
    "/v1/provider/pause",
    Right.MANAGE,
    PauseRequest,
    ProviderReply,
    "Pause or resume the provider",
)


class PolicyRequest(Request):
    """Changes to parts of the policy."""

    values: dict[Name, bool | float | Name] = Field(default_factory=dict)
    """By the setting's name, such as `retention.session_days`."""
    rules: tuple[FolderRule, ...] = ()
    """Each goes last, in place of any rule for its path."""
    lift: tuple[Line, ...] = ()
    """The paths of rules to remove."""


class PolicyReply(Reply):
    """The policy that is in force."""

    policy: Policy
    overruled: tuple[str, ...]
    """Settings that say otherwise, and are not in force."""


class ClockReply(Reply):
    """The vault's clock, and any doubt about it."""

    now: AwareDatetime
    doubts: tuple[str, ...]


SHOW_POLICY = Operation(
    "core.vault.policy",
    "GET",
    "/v1/policy",
    Right.MANAGE,
    Request,
    PolicyReply,
    "Retention, classification and the pages' switches",
)
SET_POLICY = Operation(
    "core.vault.policy",
    "POST",
    "/v1/policy/set",
    Right.MANAGE,
    PolicyRequest,
    PolicyReply,
    "Change parts of the policy",
    outdates_clients=True,
)
SHOW_CLOCK = Operation(
    "core.vault.timekeeping",
    "GET",
    "/v1/clock",
    Right.MANAGE,
    Request,
    ClockReply,
    "The clock, and any doubt about it",
)
CONFIRM_CLOCK = Operation(
    "core.memory.redating",
    "POST",
    "/v1/clock/confirm",
    Right.MANAGE,
    Request,
    ClockReply,
    "Say that the clock is right",
)
CAUSE_CHARS_MAX = 500
Words = Annotated[str, StringConstraints(max_length=CAUSE_CHARS_MAX)]


class WorkerProfile(Value):
    """What a worker runs. It is given only jobs that it would compute as the server does."""

    name: Name
    version: Words
    embedder: Words | None = None
    provider: Words | None = None
    reaches_broker: bool = True


class Lease(Reply):
    """A task that is one worker's for a while."""

    id: str
    job: int | None = None
    kind: JobKind | None = None
    """Both are absent for a document to read."""
    purpose: str
    task: str
    """The job's input, as JSON."""


class Fault(StrEnum):
    """What a failure is due to."""

    JOB = "job"
    """This attempt failed, and counts."""
    WORKER = "worker"
    """It lacks a model, a program or a login, which another runner may have."""
    PROVIDER = "provider"
    """Every runner would meet the same outage."""


class Failure(Value):
    """Why a worker has no result."""

    fault: Fault
    cause: Words
    retry_after: timedelta | None = Field(None, le=timedelta(days=1))
