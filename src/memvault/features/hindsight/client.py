from collections.abc import Callable

from memvault.client.connection import Connection
from memvault.features.hindsight.api import (
    HINDSIGHT_PLAN,
    HINDSIGHT_STATUS,
    HINDSIGHT_SYNC,
    HindsightPlan,
    HindsightStatus,
    SyncStart,
)


class Hindsight(Connection):
    def hindsight_status(self) -> HindsightStatus:
        """What Hindsight held and lacked at the last contact."""
        return self._call(HINDSIGHT_STATUS)

    def plan_hindsight(self, *, limit: int = 20) -> HindsightPlan:
        """What a sync would send and remove. It changes nothing."""
        return self._call(HINDSIGHT_PLAN, limit=limit)

    def sync_hindsight(
        self, *, rebuild: bool = False, on_step: Callable[[HindsightStatus], object] = lambda status: None
    ) -> HindsightStatus:
        """Bring Hindsight in line with the ledger, as far as the budget allows."""
        status = self._call(
            HINDSIGHT_SYNC, start=SyncStart.FROM_NOTHING if rebuild else SyncStart.FROM_A_LISTING
        )
        while status.is_under_way:
            on_step(status)
            status = self._call(HINDSIGHT_SYNC)
        return status
