"""Where each record's last version is. A deleted entry leaves no other trace of whose it was."""

from collections.abc import Iterable, Sequence
from typing import Any

from memvault.store.database import Database

TABLE = "last_versions"
LOST_VERSION = f"""SELECT last.position FROM {TABLE} AS last
    WHERE (last.subject, last.kind) = (entries.subject, entries.kind) AND last.position > entries.position
    AND NOT EXISTS (SELECT 1 FROM entries AS later WHERE later.position = last.position)"""
"""In SQL, the position of an entry's last version, if that is gone."""
_KEEPING_THE_LATER = "ON CONFLICT DO UPDATE SET position = max(position, excluded.position)"
_SCHEMA = (
    f"""CREATE TABLE IF NOT EXISTS {TABLE}
        (subject TEXT, kind TEXT, position INTEGER, PRIMARY KEY (subject, kind)) WITHOUT ROWID""",
    f"""CREATE TRIGGER IF NOT EXISTS entries_are_noted AFTER INSERT ON entries
        BEGIN INSERT INTO {TABLE} VALUES (new.subject, new.kind, new.position) {_KEEPING_THE_LATER}; END""",
)

Lost = tuple[str, str, int]
"""A record's subject and kind, and the position of its last version."""


def keep_last_versions(database: Database) -> None:
    """Not by a migration, since a vault is read before it migrates."""
    if not database.value("SELECT 1 FROM sqlite_schema WHERE name = ?", (TABLE,)):
        with database.writing():
            for statement in _SCHEMA:
                database.execute(statement)
            renew_last_versions(database)


def renew_last_versions(database: Database) -> None:
    """From the entries as they are. What was known of lost ones goes."""
    with database.writing():
        database.execute(f"DELETE FROM {TABLE}")
        database.execute(
            f"INSERT INTO {TABLE} SELECT subject, kind, max(position) FROM entries GROUP BY 1, 2"
        )


def lost_versions(database: Database) -> list[Lost]:
    sql = f"SELECT * FROM {TABLE} WHERE position NOT IN (SELECT position FROM entries)"
    return database.execute(sql).fetchall()


def note_lost(database: Database, lost: Iterable[Sequence[Any]]) -> None:
    keep_last_versions(database)
    for each in lost:
        database.execute(f"INSERT INTO {TABLE} VALUES (?, ?, ?) {_KEEPING_THE_LATER}", each)


def is_lost(database: Database, subject: str, kind: str) -> bool:
    sql = f"""SELECT 1 FROM {TABLE}
        WHERE subject = ? AND kind = ? AND position NOT IN (SELECT position FROM entries)"""
    return bool(database.value(sql, (subject, kind)))
