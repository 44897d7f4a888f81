import sqlite3

import pytest

from memvault.domain.entry import Workspace
from memvault.errors import Damaged
from memvault.store import ledger as ledger_module
from memvault.store.home import Home
from memvault.store.store import Store
from tests.support.vaults import SetClock, tamper


@pytest.fixture
def clock():
    return SetClock()


@pytest.fixture
def store(home, clock):
    return Store(Home(home), clock=clock)


def append(store, subject, name, key=None):
    with store.ledger.writing(key or f"{subject} {name}") as write:
        return None if write.is_repeat else write.append(subject, Workspace(name=name), workspace="ws")


def test_every_version_stays_readable_at_its_position(store):
    first, second = append(store, "a", "one"), append(store, "a", "two")
    assert store.ledger.latest(Workspace, "a") == second
    assert store.ledger.latest(Workspace, "a", first.position) == first
    assert second.replaces == first.position
    assert store.ledger.history(Workspace, "a") == [first, second]


def test_current_gives_each_record_once_across_pages(store, monkeypatch):
    monkeypatch.setattr(ledger_module, "PAGE_ENTRIES", 2)
    for subject, name in zip("abcdeab", "1234567", strict=True):
        append(store, subject, name)
    assert [entry.record.name for entry in store.ledger.current(Workspace, "ws")] == list("34567")
    assert [entry.record.name for entry in store.ledger.current(Workspace, "ws", position=5)] == list("12345")


def test_a_repeated_write_is_recognised(store):
    append(store, "a", "one", key="request")
    assert append(store, "a", "one", key="request") is None
    assert store.ledger.head().position == 1


def test_a_failed_write_leaves_neither_entry_nor_key(store):
    def fail_halfway():
        with store.ledger.writing("key") as write:
            write.append("a", Workspace(name="one"))
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail_halfway()
    assert store.ledger.head().position == 0
    assert store.keyring.get("a") is None


def test_recorded_time_never_decreases_when_the_clock_is_set_back(store, clock):
    first = append(store, "a", "one")
    clock.advance(days=-30)
    second = append(store, "b", "two")
    assert second.recorded_at > first.recorded_at
    assert store.ledger.position_at(store.ledger.now()) == second.position
    assert store.ledger.position_at(first.recorded_at) == first.position


@pytest.mark.parametrize("statement", ["DELETE FROM entries", "UPDATE entries SET kind = 'x'"])
def test_the_database_itself_refuses_to_change_an_entry(store, statement):
    append(store, "a", "one")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        store.database.execute(statement)


def test_a_body_moved_to_another_row_does_not_open(store, home):
    append(store, "a", "one")
    append(store, "a", "two")
    tamper(home, "UPDATE entries SET body = (SELECT body FROM entries WHERE position = 1) WHERE position = 2")
    assert store.ledger.latest(Workspace, "a") is None
    assert (store.ledger.history(Workspace, "a"), store.damage.findings().entries) == ([], (2,))


def test_a_ledger_whose_end_was_cut_takes_no_more_writes(store, home):
    append(store, "a", "one")
    append(store, "b", "two")
    tamper(home, "DELETE FROM entries WHERE position = 2")
    with pytest.raises(Damaged, match="end of the ledger"):
        append(store, "c", "three")
