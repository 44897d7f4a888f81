"""Rows of the database, to and from bytes."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from typing import Any

from memvault.store.database import Database

STATE_TABLES = ("jobs", "usage", "markers")
"""With `entries` and `keyring`, these are all the tables."""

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
    return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in STATE_TABLES}


def to_bytes(rows: Rows) -> bytes:
    return json.dumps(rows, default=lambda blob: [b64encode(blob).decode()], separators=(",", ":")).encode()


def from_bytes(content: bytes) -> Rows:
    return {
        table: [[b64decode(cell[0]) if isinstance(cell, list) else cell for cell in row] for row in rows]
        for table, rows in json.loads(content).items()
    }


def insert_bytes(database: Database, content: bytes) -> None:
    for table, rows in from_bytes(content).items():
        insert(database, table, rows)


def insert(database: Database, table: str, rows: Iterable[Sequence[Any]]) -> None:
    for row in rows:
        database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
