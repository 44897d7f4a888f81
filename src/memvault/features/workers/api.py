"""The requests, replies and operations by which workers take jobs and hand them in."""

from typing import Annotated

from pydantic import AwareDatetime, Field

from memvault.core.vault.api import Failure, Lease, WorkerProfile
from memvault.domain.contract import Right
from memvault.domain.fields import MIB, Name
from memvault.domain.job import JobKind, Lane
from memvault.domain.operation import Operation, Reply, Request

RESULT_BYTES_MAX = 16 * MIB

Tokens = Annotated[int, Field(ge=0, le=100_000_000)]


class BeatRequest(Request):
    """A worker's report, which renews its leases."""

    worker: WorkerProfile
    leases: tuple[Name, ...] = Field((), max_length=len(Lane))
    """Those that it is still working on."""
    leaving: bool = False


class BeatReply(Reply):
    """When to report again, and what keeps the worker from any job."""

    next_in_seconds: float
    notices: tuple[str, ...] = ()


class LeaseRequest(Request):
    """A worker that is free in one lane."""

    worker: WorkerProfile
    lane: Lane


class LeaseReply(Reply):
    """A job, if one is due."""

    lease: Lease | None = None


class ReserveRequest(Request):
    """The tokens that a call to the provider may take."""

    lease: Name
    tokens: Tokens


class SettleRequest(Request):
    """The tokens that it took."""

    lease: Name
    input_tokens: Tokens
    output_tokens: Tokens


class FinishRequest(Request):
    """The end of a leased job."""

    lease: Name
    outcome: str | Failure
    """The result, as JSON, or why there is none."""


class FinishReply(Reply):
    """Whether its result was committed."""

    committed: bool


class WorkerInfo(Reply):
    """A worker, as it is listed."""

    name: str
    kinds: tuple[JobKind, ...]
    """Those that it is given."""
    running: tuple[JobKind, ...]
    committed: int
    seen_at: AwareDatetime
    notices: tuple[str, ...]


class WorkersReply(Reply):
    """The workers that report to the server."""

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
