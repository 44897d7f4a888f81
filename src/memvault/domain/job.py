"""Background work. A job names ledger positions and ids, never content."""

from dataclasses import dataclass
from datetime import timedelta
from enum import IntEnum, StrEnum

ATTEMPTS_MAX = 5


class JobKind(StrEnum):
    EMBED = "embed"


class Priority(IntEnum):
    """Lower runs first."""

    AWAITED = 0
    IMPORT = 10
    BACKLOG = 20


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    POSTPONED = "postponed"
    DEAD = "dead"


@dataclass(frozen=True)
class Job:
    id: int
    kind: JobKind
    workspace: str
    positions: tuple[int, ...]
    attempts: int
    lease: str


def retry_delay(attempts: int) -> timedelta:
    return timedelta(seconds=2**attempts)
