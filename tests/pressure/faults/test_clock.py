from datetime import timedelta

import pytest

from memvault.client.local import LocalBackend
from tests.support.vaults import SetClock, opened

pytestmark = pytest.mark.xdist_group("faults")

YEAR_SECONDS = 365 * 86_400


def setting_back(chance, steps):
    class SetBack(LocalBackend):
        def call(self, operation, request):
            steps.append(timedelta(seconds=YEAR_SECONDS ** chance.random()))
            self.vault.clock.now -= steps[-1]
            return super().call(operation, request)

    return SetBack


def test_a_clock_that_is_set_back_before_every_request_changes_no_outcome(
    workday, undisturbed, pressure, chance
):
    steps = []
    for _ in range(pressure.size(quick=1, full=5)):
        day = workday(SetClock(), setting_back(chance, steps))
        day.run()
        assert day.outcome() == undisturbed["at once"]
        rows = opened(day.vault).store.database.execute("SELECT recorded_at FROM entries ORDER BY position")
        assert (times := rows.fetchall()) == sorted(times)
    print(f"The clock was set back {len(steps)} times, by {min(steps)} to {max(steps)}")
