"""How long raw material is kept."""

from datetime import datetime, timedelta

from pydantic import Field

from memvault.domain.classification import Sensitivity
from memvault.domain.value import Value


class Retention(Value):
    """In days from recorded time. `inf` keeps for good."""

    session_days: float = Field(90, gt=0)
    """How long a captured session's raw archive is kept. `inf` keeps it."""
    restricted_days: float = Field(30, gt=0)
    """The same for a restricted session."""
    rejected_days: float = Field(30, gt=0)
    """How long a rejected candidate is kept."""

    def archive_days(self, sensitivity: Sensitivity) -> float:
        is_restricted = sensitivity is Sensitivity.RESTRICTED
        return min(self.session_days, self.restricted_days) if is_restricted else self.session_days


def has_expired(recorded_at: datetime, days: float, now: datetime) -> bool:
    return (now - recorded_at) / timedelta(days=1) >= days
