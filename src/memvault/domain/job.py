"""Background work. A job names ledger positions and ids, never content."""

from dataclasses import dataclass
from datetime import timedelta
from enum import IntEnum, StrEnum

ATTEMPTS_MAX = 5


class JobKind(StrEnum):
    EMBED = "embed"
    EXTRACT = "extract"
    CLEAN_UP = "clean_up"
    """After a purge."""
    DISTIL = "distil"
    SUMMARISE = "summarise"
    """A period of the journal is over."""
    VERIFY = "verify"
    VERIFY_BY_PROVIDER = "verify_by_provider"
    RECHECK = "recheck"
    """A claim's evidence changed."""
    REVALIDATE = "revalidate"
    """A temporary claim's time is up."""


PROVIDER_KINDS = (JobKind.EXTRACT, JobKind.SUMMARISE, JobKind.VERIFY_BY_PROVIDER)
LOCAL_KINDS = tuple(kind for kind in JobKind if kind not in PROVIDER_KINDS)


class Priority(IntEnum):
    """Lower runs first."""

    AWAITED = 0
    SESSION = 5
    IMPORT = 10
    BACKLOG = 20


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    POSTPONED = "postponed"
    SCHEDULED = "scheduled"
    PAUSED = "paused"
    DEAD = "dead"


@dataclass(frozen=True)
class Job:
    id: int
    kind: JobKind
    workspace: str
    positions: tuple[int, ...]
    priority: Priority
    attempts: int
    lease: str


def retry_delay(attempts: int) -> timedelta:
    return timedelta(seconds=2**attempts)
