"""How long raw material is kept."""

import math
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

from memvault.domain.classification import Sensitivity
from memvault.domain.value import Value

Days = Annotated[
    Annotated[float, Field(gt=0)] | None, AfterValidator(lambda days: None if days == math.inf else days)
]


class Retention(Value):
    """In days from recorded time. What has none, or `inf`, is kept for good."""

    session_days: Days = None
    """How long a captured session's raw archive is kept. Left out, or `inf`, it is kept for good."""
    restricted_days: Days = None
    """The same for a restricted session."""
    rejected_days: Days = None
    """How long a rejected candidate is kept."""

    @property
    def longest_silence(self) -> timedelta:
        """That counts as time passed: a long weekend, or less where that would be much of a period."""
        shortest = min(filter(None, dict(self).values()), default=math.inf)
        return timedelta(days=min(4, max(1.1, shortest / 4)))

    def archive_days(self, sensitivity: Sensitivity) -> float | None:
        restricted = self.restricted_days if sensitivity is Sensitivity.RESTRICTED else None
        return min(filter(None, (self.session_days, restricted)), default=None)


def spell_days(days: float | None) -> str:
    return "for good" if days is None else f"{days:g}"
