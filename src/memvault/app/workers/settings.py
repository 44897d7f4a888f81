from datetime import timedelta
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from memvault.domain.local_paths import LocalPath
from memvault.domain.value import Value

BEATS_PER_LEASE = 6


class WorkerSettings(Value):
    broker_url: str | None = None
    """The Redis through which a server wakes its workers. Without it, the server runs every job itself."""
    broker_password_file: LocalPath | None = None
    """A file that holds its password."""
    lease_seconds: float = Field(30, ge=1, le=3_600)
    """How long a job stays with a runner that has gone silent. Runners report at a sixth of this."""

    @property
    def lease(self) -> timedelta:
        return timedelta(seconds=self.lease_seconds)

    @property
    def beat(self) -> timedelta:
        """The time between a runner's signs of life."""
        return self.lease / BEATS_PER_LEASE

    @field_validator("broker_url")
    @classmethod
    def _is_a_redis_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("redis", "rediss") or not parts.hostname or parts.port == 0:
            raise ValueError("write it like redis://127.0.0.1:6379/0")
        if parts.password:
            raise ValueError("it takes no password; that goes in `workers.broker_password_file`")
        return url
