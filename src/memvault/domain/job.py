"""Background work. A job names ledger positions and ids, never content."""

from dataclasses import dataclass
from datetime import timedelta
from enum import IntEnum, StrEnum

ATTEMPTS_MAX = 5
HOLD_MAX = timedelta(minutes=30)
"""A lease is renewed no longer than this, so that a runner that hangs cannot keep its job."""


class JobKind(StrEnum):
    """What a job does."""

    EMBED = "embed"
    EXTRACT = "extract"
    CLEAN_UP = "clean_up"
    """After a purge."""
    DISTIL = "distil"
    LABEL = "label"
    """The session model reads a note or a claim."""
    LINK = "link"
    """It looks for what a takeaway replaces."""
    COMPARE = "compare"
    """As `LINK`, for imported passages. They are many, so a large import does not wait for it."""
    SUMMARISE = "summarise"
    """A period of the journal is over."""
    VERIFY = "verify"
    VERIFY_BY_PROVIDER = "verify_by_provider"
    RECHECK = "recheck"
    """A claim's evidence changed."""
    REVALIDATE = "revalidate"
    """A temporary claim's time is up."""

    @property
    def lane(self) -> "Lane":
        return Lane.PROVIDER if self in PROVIDER_KINDS else Lane.LOCAL


PROVIDER_KINDS = (JobKind.EXTRACT, JobKind.SUMMARISE, JobKind.VERIFY_BY_PROVIDER)
LOCAL_KINDS = tuple(kind for kind in JobKind if kind not in PROVIDER_KINDS)


class Lane(StrEnum):
    """A group of kinds, of which a runner works on one job each. A slow provider must hold up no other."""

    LOCAL = "local"
    PROVIDER = "provider"
    READING = "reading"
    """Of staged documents, which are no jobs."""

    @property
    def kinds(self) -> tuple[JobKind, ...]:
        return {Lane.LOCAL: LOCAL_KINDS, Lane.PROVIDER: PROVIDER_KINDS}.get(self, ())


class Priority(IntEnum):
    """How urgent a job is. Lower runs first."""

    AWAITED = 0
    SESSION = 5
    IMPORT = 10
    BACKLOG = 20


class JobState(StrEnum):
    """What a job is waiting for, if anything."""

    WAITING = "waiting"
    RUNNING = "running"
    POSTPONED = "postponed"
    SCHEDULED = "scheduled"
    PAUSED = "paused"
    DEAD = "dead"


@dataclass(frozen=True)
class Job:
    """A job, while a runner holds its lease."""

    id: int
    kind: JobKind
    workspace: str
    positions: tuple[int, ...]
    priority: Priority
    attempts: int
    lease: str


def retry_delay(attempts: int) -> timedelta:
    return timedelta(seconds=2**attempts)
