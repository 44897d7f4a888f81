"""Rows of the database, to and from bytes."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from typing import Any

from memvault.store import last_versions
from memvault.store.database import Database

STATE_TABLES = ("jobs", "usage", "markers")
"""With `entries`, `keyring` and `last_versions`, these are all the tables."""

Rows = dict[str, list[Sequence[Any]]]


def entry_rows(database: Database, after: int, through: int) -> Rows:
    sql = "SELECT * FROM entries WHERE position > ? AND position <= ? ORDER BY position"
    return {"entries": database.execute(sql, (after, through)).fetchall()}


def live_subjects(database: Database, kind: str, through: int) -> set[str]:
    """Those that were not purged, whether or not their entries can be read."""
    sql = """SELECT subject FROM entries JOIN keyring USING (subject)
        WHERE kind = ? AND position <= ? AND position >= since AND wrapped IS NOT NULL"""
    return {subject for (subject,) in database.execute(sql, (kind, through))}


def state_rows(database: Database) -> Rows:
    """Of the last versions, only those that the entries no longer tell."""
    rows = {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in STATE_TABLES}
    lost = last_versions.lost_versions(database)
    return rows | {last_versions.TABLE: list(lost)} if lost else rows


def to_bytes(rows: Rows) -> bytes:
    return json.dumps(rows, default=lambda blob: [b64encode(blob).decode()], separators=(",", ":")).encode()


def from_bytes(content: bytes) -> Rows:
    return {
        table: [[b64decode(cell[0]) if isinstance(cell, list) else cell for cell in row] for row in rows]
        for table, rows in json.loads(content).items()
    }


def insert_bytes(database: Database, content: bytes) -> None:
    for table, rows in from_bytes(content).items():
        if table == last_versions.TABLE:
            last_versions.note_lost(database, rows)
        else:
            insert(database, table, rows)


def insert(database: Database, table: str, rows: Iterable[Sequence[Any]]) -> None:
    for row in rows:
        database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
