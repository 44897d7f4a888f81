"""One stored time that overflowed would stop the pages for good, and with them every purge's clean-up."""

from datetime import UTC, datetime

import pytest

from memvault.domain.clock import TICK
from memvault.errors import InvalidInput
from memvault.features.journal.periods import machine_zone
from memvault.text.dates import EARLIEST, LATEST, parse_time


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00Z", "0001-01-01T00:00+05:00", "9999-12-31"])
def test_a_placeholder_is_refused_as_a_date(time):
    with pytest.raises(InvalidInput, match="end of the calendar"):
        parse_time(time)


@pytest.mark.parametrize("zone", ["+23:59", "-23:59"])
def test_the_furthest_times_that_are_taken_can_be_shown(vault, monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    assert machine_zone() == zone
    claim = {"subject": "kiln", "key": "state", "value": "hot"}
    with pytest.raises(InvalidInput, match="said_at: 0001-01-01 is too near"):
        vault.remember("The kiln is hot.", **claim, said_at=datetime.min.replace(tzinfo=UTC))
    for number, time in enumerate((EARLIEST, LATEST - TICK)):
        vault.remember("The kiln is hot.", **claim, said_at=time)
        event = {"workspace": vault.workspace, "session": f"s{number}", "agent": "codex", "kind": "reply"}
        vault.capture([event | {"id": "1", "text": "The kiln is cold.", "time": time.isoformat()}])
    vault.run_jobs()
    vault.sync_pages()
    assert len(vault.list_sessions().sessions) == 2
    assert vault.pages_status().pages > 0
