import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from memvault.features.backups import residence
from memvault.features.health.reports import warned_topics
from memvault.store.home import Home


def texts(reply):
    return [result.text for result in reply.results]


def answer(reply):
    """All but the receipt, which pins the moment of asking."""
    return reply.model_dump(exclude={"receipt"})


def values(reply):
    return [result.claim.value for result in reply.results if result.claim]


def actions(listing):
    return {file.label: file.action.value for file in listing.files}


def reasons(listing):
    return {file.label: file.reason for file in listing.files}


def opened(vault):
    """The `OpenVault` behind a local library vault."""
    return vault.backend.vault


def ledger_length(vault):
    return vault.status().ledger_entries


def tamper(home, *statements):
    """Change the database as someone with the file, but not the key, could."""
    with closing(sqlite3.connect(home / "vault" / "ledger.db")) as connection, connection:
        connection.execute("DROP TRIGGER IF EXISTS entries_are_never_changed")
        connection.execute("DROP TRIGGER IF EXISTS entries_are_never_removed")
        for statement in statements:
            connection.execute(statement)


def as_if_never_copied(home):
    """For a home that a test has put back from a copy, to stand for the very same one."""
    if known := residence._saved(Home(home)):
        residence.settle(Home(home), known.model_copy(update={"address": residence._address(Home(home))}))


class SetClock:
    def __init__(self, now=datetime(2026, 1, 1, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)
        return self.now


def warned_of(vault):
    """The topics of the warnings that stand."""
    return [topic for topic, stands in warned_topics(opened(vault)).items() if stands]
