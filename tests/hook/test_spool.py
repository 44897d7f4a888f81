import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault.domain.fields import REQUEST_BYTES_MAX
from memvault.domain.session import CapturedEvent
from memvault.features.sessions.api import CAPTURE_EVENTS_MAX
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.hook.spool import Spool, SpoolFull


def event(number, kind="prompt", text="We ship on Mondays."):
    place = {"workspace": "sessions", "session": "s", "agent": "codex", "time": "2026-03-31T23:30:00-07:00"}
    return place | {"id": str(number), "kind": kind, "text": text}


def drained(spool, rejecting=()):
    received = []

    def send(events):
        assert len(events) <= CAPTURE_EVENTS_MAX
        assert len(json.dumps({"events": events})) <= REQUEST_BYTES_MAX
        received.extend(events)
        return [{"outcome": "rejected" if each["id"] in rejecting else "stored"} for each in events]

    spool.drain(send)
    return received


def bound(home, size):
    home.mkdir()
    (home / "agents.json").write_text(json.dumps({"spool_bytes_max": size}))
    save_connection(str(home), AgentsConnection("http://127.0.0.1", "token", "laptop"))


@pytest.fixture
def spool(home):
    return Spool(str(home))


def test_events_come_out_once_in_order_within_the_servers_limits(spool):
    events = [event(number) for number in range(1_200)]
    events += [event(f"big{number}", "tool", "\0" * 500_000) for number in range(3)]
    spool.append(events)
    assert drained(spool) == events
    assert spool.status() == (0, 0, 0, None, 0)


def test_only_what_was_acknowledged_is_deleted(spool):
    def send(events):
        if events[0]["id"] != "0":
            raise ConnectionError
        spool.append([event("meanwhile")])
        return [{"outcome": "duplicate"}] * len(events)

    spool.append([event(number) for number in range(502)])
    with pytest.raises(ConnectionError):
        spool.drain(send)
    assert [each["id"] for each in drained(spool)] == ["500", "501", "meanwhile"]


def test_nothing_is_sent_after_the_deadline(spool):
    spool.append([event(1)])
    assert spool.drain(pytest.fail, time.monotonic() - 1) == 0


def test_a_rejected_event_blocks_nothing_and_can_be_retried(spool):
    spool.append([event(1), event(2), event(3)])
    drained(spool, rejecting={"2"})
    assert (spool.status().events, spool.status().set_aside) == (0, 1)
    assert spool.retry() == 1
    assert drained(spool) == [event(2)]


def test_a_write_torn_by_a_kill_costs_no_other_event(spool, home):
    spool.append([event(1), event(2)])
    [segment] = home.glob("spool/*.waiting")
    segment.write_bytes(segment.read_bytes()[:-20])
    spool.append([event(3)])
    assert drained(spool) == [event(1), event(3)]
    assert "damaged" in spool.status().last_failure


def test_the_owner_can_give_up_a_damaged_event_and_no_other(spool, home, cli):
    spool.append([event(1)])
    [segment] = home.glob("spool/*.waiting")
    segment.write_bytes(segment.read_bytes()[4:])
    drained(spool)
    spool.append([event(2)])
    assert "`memvault spool discard --confirm 1`" in cli("spool", "status").stdout
    assert "set aside 1 event" in cli("spool", "discard", "--confirm", "2", expect=2).stderr
    state = cli.json("spool", "discard", "--confirm", "1")
    assert (state["set_aside"], state["last_failure"], drained(spool)) == (0, None, [event(2)])


def test_writers_and_drains_at_once_lose_and_double_nothing(spool):
    def work(number):
        spool.append([event(number)])
        return drained(spool) if number % 7 == 0 else []

    with ThreadPoolExecutor(8) as pool:
        received = [each for batch in pool.map(work, range(200)) for each in batch]
    assert sorted(int(each["id"]) for each in received + drained(spool)) == list(range(200))


def test_at_the_bound_tool_output_goes_first_and_leaves_a_gap(spool, home):
    bound(home, 60_000)
    for number in range(10):
        spool.append([event(number), event(f"tool{number}", "tool", "x" * 10_000)])
        assert spool.status().bytes <= 60_000
    events = [CapturedEvent(**each) for each in drained(spool)]
    assert [each.id for each in events if each.kind == "prompt"] == list("0123456789")
    assert [each.cut_chars for each in events if each.kind == "tool"][::9] == [10_000, 0]
    assert any(each.kind == "gap" for each in events)


def test_a_spool_with_nothing_to_shed_refuses_and_records_one_gap(spool, home):
    bound(home, 20_000)
    spool.append([event(0, text="x" * 12_000)])
    for number in range(1, 4):
        with pytest.raises(SpoolFull):
            spool.append([event(number, text="x" * 2_000)])
    assert [each["kind"] for each in drained(spool)] == ["prompt", "gap"]


def test_the_commands_deliver_to_the_hooks_server(spool, home, server, cli):
    save_connection(str(home), AgentsConnection(server.url, server.token, "laptop"))
    spool.append([event(1), event(2, kind="unheard-of")])
    state = cli.json("spool", "retry")
    assert (state["delivered"], state["events"], state["set_aside"]) == (1, 0, 1)
    assert "Set aside: 1 event" in cli("spool", "status").stdout
