from datetime import timedelta
from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from memvault.domain.contract import Right
from memvault.domain.fields import Name
from memvault.domain.job import JobKind, Lane
from memvault.domain.limits import MIB
from memvault.domain.operation import Operation, Reply, Request
from memvault.domain.value import Value

RESULT_BYTES_MAX = 16 * MIB
CAUSE_CHARS_MAX = 500

Tokens = Annotated[int, Field(ge=0, le=100_000_000)]
Words = Annotated[str, StringConstraints(max_length=CAUSE_CHARS_MAX)]


class Profile(Value):
    """What a worker runs. It is given only jobs that it would compute as the server does."""

    name: Name
    version: Words
    embedder: Words | None = None
    provider: Words | None = None
    reaches_broker: bool = True


class BeatRequest(Request):
    worker: Profile
    leases: tuple[Name, ...] = Field((), max_length=len(Lane))
    """Those that it is still working on."""
    leaving: bool = False


class BeatReply(Reply):
    next_in_seconds: float
    notices: tuple[str, ...] = ()


class LeaseRequest(Request):
    worker: Profile
    lane: Lane


class Lease(Reply):
    id: str
    job: int | None = None
    kind: JobKind | None = None
    """Both are absent for a document to read."""
    purpose: str
    task: str
    """The job's input, as JSON."""


class LeaseReply(Reply):
    lease: Lease | None = None


class ReserveRequest(Request):
    lease: Name
    tokens: Tokens


class SettleRequest(Request):
    lease: Name
    input_tokens: Tokens
    output_tokens: Tokens


class Fault(StrEnum):
    JOB = "job"
    """This attempt failed, and counts."""
    WORKER = "worker"
    """It lacks a model, a program or a login, which another runner may have."""
    PROVIDER = "provider"
    """Every runner would meet the same outage."""


class Failure(Value):
    fault: Fault
    cause: Words
    retry_after: timedelta | None = Field(None, le=timedelta(days=1))


class FinishRequest(Request):
    lease: Name
    outcome: str | Failure
    """The result, as JSON, or why there is none."""


class FinishReply(Reply):
    committed: bool


class WorkerInfo(Reply):
    name: str
    kinds: tuple[JobKind, ...]
    """Those that it is given."""
    running: tuple[JobKind, ...]
    committed: int
    seen_at: AwareDatetime
    notices: tuple[str, ...]


class WorkersReply(Reply):
    workers: tuple[WorkerInfo, ...]
    notices: tuple[str, ...] = ()


_GROUP = "features.workers.serving"

BEAT = Operation(_GROUP, "POST", "/v1/work/beat", Right.WORK, BeatRequest, BeatReply, "Report for work")
LEASE = Operation(_GROUP, "POST", "/v1/work/lease", Right.WORK, LeaseRequest, LeaseReply, "Lease a job")
RESERVE = Operation(
    _GROUP, "POST", "/v1/work/reserve", Right.WORK, ReserveRequest, Reply, "Ask to call the provider"
)
SETTLE = Operation(
    _GROUP, "POST", "/v1/work/settle", Right.WORK, SettleRequest, Reply, "Say what that call cost"
)
FINISH = Operation(
    _GROUP, "POST", "/v1/work/finish", Right.WORK, FinishRequest, FinishReply, "Hand in a job's outcome"
)
WORKERS = Operation(_GROUP, "GET", "/v1/workers", Right.MANAGE, Request, WorkersReply, "List the workers")
