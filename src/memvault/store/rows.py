"""The database row by row, whatever the kind: read out for backups, exports and proofs, and put back."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from memvault.domain.clock import EPOCH, Calendar, from_micros
from memvault.domain.entry import Record
from memvault.domain.recovery import GAP, LeftOut
from memvault.store.chain import HEADER_COLUMNS, Head, Header, link
from memvault.store.database import Database
from memvault.store.jobs import IS_SOUND
from memvault.store.ledger import Write
from memvault.store.losses import TABLE, lost_versions, note_lost, renew_last_versions
from memvault.store.markers import READ_BODY
from memvault.store.store import Store

_ROWS = f"""SELECT {HEADER_COLUMNS}, {READ_BODY}, CAST(wrapped AS BLOB), since
    FROM entries LEFT JOIN keyring USING (subject) WHERE position > ? AND position <= ? ORDER BY position"""
_NO_REMOVAL = "entries_are_never_removed"


class JobRow(NamedTuple):
    """A job as an export carries it."""

    kind: str
    workspace: str
    positions: list[int]
    priority: int
    due_at: datetime | None


def plain_rows(store: Store, after: int, through: int) -> Iterator[tuple[Header, bytes | None]]:
    """The body is `None` where it was purged. What damage withholds gives way to a `GAP`."""
    findings, files = store.damage.findings(), store.snapshots.damaged_snapshots()
    rows = {row[0]: row for row in store.database.execute(_ROWS, (after, through)).fetchall()}
    doubted, previous = findings.unreadable.union(findings.entries), store.ledger.head(after)
    while previous.position in doubted:
        previous = store.ledger.head(previous.position - 1)
    recorded_at = previous.recorded_at
    for position in range(after + 1, through + 1):
        if position in rows:
            *columns, body, wrapped, since = rows[position]
            header, is_purged = Header(*columns), position < (since or 0)
            recorded_at = recorded_at if position in doubted else header.recorded_at
            if is_purged and position not in doubted and since not in findings.unreadable:
                yield header, None
                continue
            if (
                not is_purged
                and header.subject not in files
                and not findings.hides(header.subject, header.kind, position)
            ):
                recorded_at = header.recorded_at
                yield header, store.keyring.unseal_body(header, body, wrapped or b"")
                continue
        gap = Header(position, recorded_at, LeftOut.entry_kind, GAP.kind, None, None, None, None)
        yield gap, GAP.model_dump_json().encode()


def kinds_after(store: Store, position: int) -> set[str]:
    sql = "SELECT DISTINCT +kind FROM entries WHERE position > ?"
    return {kind for (kind,) in store.database.execute(sql, (position,))}


def revisions(
    database: Database, kinds: Sequence[type[Record]], after: int, through: int
) -> list[tuple[int, int]]:
    """The position of each later version of these kinds, with that of the one it replaces, in order."""
    names = ", ".join(f"'{kind.entry_kind}'" for kind in kinds)
    sql = f"""SELECT position, replaces FROM entries WHERE position > ? AND position <= ?
        AND replaces IS NOT NULL AND +kind IN ({names}) ORDER BY position"""
    return database.execute(sql, (after, through)).fetchall()


def positions_by_subject(database: Database, kind: type[Record]) -> dict[str, int]:
    return dict(database.execute("SELECT subject, position FROM entries WHERE kind = ?", (kind.entry_kind,)))


def places(store: Store, *, purged: bool) -> set[tuple[str, str]]:
    """Where the purged sources lay, or the others, after the workspace. A session's place is its own id."""
    sql = """SELECT DISTINCT workspace, coalesce(parent, subject) FROM entries
        LEFT JOIN keyring USING (subject) WHERE kind = 'source' AND (wrapped IS NULL) = ?"""
    return set(store.database.execute(sql, (purged,)))


def unfinished_jobs(store: Store) -> Iterator[JobRow]:
    """Without their leases and failures, which belong to this machine."""
    sql = f"""SELECT kind, workspace, arguments, priority, due_at * (lease IS NULL AND note IS NULL)
        FROM jobs WHERE {IS_SOUND} ORDER BY id"""
    for kind, workspace, arguments, priority, due_at in store.database.execute(sql).fetchall():
        yield JobRow(
            kind, workspace, json.loads(arguments), priority, from_micros(due_at) if due_at else None
        )


class Rewriting:
    """A ledger written from its first position. Use it inside a write, and sign the head afterwards.

    The entries that were there go, since the new ones are older and recorded time never decreases.
    """

    def __init__(self, store: Store) -> None:
        self._database = database = store.database
        self._keyring = store.keyring
        self._damage = store.damage
        self.head = Head()
        trigger = database.value("SELECT sql FROM sqlite_schema WHERE name = ?", (_NO_REMOVAL,))
        for statement in (f"DROP TRIGGER {_NO_REMOVAL}", "DELETE FROM entries", trigger):
            database.execute(statement)
        renew_last_versions(database)

    def put(self, header: Header, record: Record) -> None:
        unused_key = b"%d" % header.position  # No request that the old vault took is sent to this one.
        write = Write(self._database, self._keyring, self.head, unused_key, EPOCH, self._damage, Calendar())
        write.stamp = header.recorded_at
        write.append(header.subject, record, workspace=header.workspace, parent=header.parent)
        self.head = write.head

    def put_purged(self, header: Header) -> None:
        """Its ids stay, as in the vault that purged it: they keep a late event from coming back."""
        self.head = Head(header.position, header.recorded_at, link(self.head.hash, header, b""))
        self._database.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*header, self.head.hash, b"")
        )

    def mark_destroyed(self, subjects: Iterable[str]) -> None:
        """By the purge that was put last."""
        for subject in subjects:
            self._database.execute(
                "INSERT OR REPLACE INTO keyring VALUES (?, NULL, ?)", (subject, self.head.position)
            )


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
    lost = lost_versions(database)
    return rows | {TABLE: list(lost)} if lost else rows


def to_bytes(rows: Rows) -> bytes:
    return json.dumps(rows, default=lambda blob: [b64encode(blob).decode()], separators=(",", ":")).encode()


def from_bytes(content: bytes) -> Rows:
    return {
        table: [[b64decode(cell[0]) if isinstance(cell, list) else cell for cell in row] for row in rows]
        for table, rows in json.loads(content).items()
    }


def insert_bytes(database: Database, content: bytes) -> None:
    for table, rows in from_bytes(content).items():
        if table == TABLE:
            note_lost(database, rows)
        else:
            insert(database, table, rows)


def insert(database: Database, table: str, rows: Iterable[Sequence[Any]]) -> None:
    for row in rows:
        database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def as_written(store: Store, position: int) -> tuple[Header, bytes] | None:
    """An entry with its sealed body. `None` if a masked copy is read in its place."""
    sql = f"SELECT {HEADER_COLUMNS}, CAST(body AS BLOB), {READ_BODY} FROM entries WHERE position = ?"
    *columns, body, as_read = store.database.execute(sql, (position,)).fetchone()
    return (Header(*columns), body) if as_read == body else None
