"""The logs that are kept apart from the ledger, which recall never writes. They hold ids and numbers only."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from memvault.domain.clock import from_micros, to_micros
from memvault.store.database import Database

FLUSH_SECONDS = 1

logger = logging.getLogger(__name__)

_SERVINGS = """CREATE TABLE IF NOT EXISTS servings (
    episode TEXT, memory TEXT, result TEXT, UNIQUE (episode, memory, result))"""


class Reads(NamedTuple):
    """How often one reader was served a memory."""

    reader: str
    times: int
    first: datetime
    last: datetime


class ReadLog:
    """Who was served which memory, and when. It is written in batches: a kill can lose its last second."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._waiting: list[tuple[str, str, int]] = []
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()
        self._flushing = threading.Lock()

    def add(self, reader: str, memories: Iterable[str], time: datetime) -> None:
        with self._lock:
            self._waiting += [(memory, reader, to_micros(time)) for memory in memories]
            if self._waiting and self._timer is None:
                self._timer = threading.Timer(FLUSH_SECONDS, self.flush)
                self._timer.start()

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                rows, self._waiting = self._waiting, []
                if self._timer:
                    self._timer.cancel()
                self._timer = None
            try:
                if rows:
                    with closing(self._open()) as database, database.writing():
                        for row in rows:
                            database.execute("INSERT INTO reads VALUES (?, ?, ?)", row)
            except (sqlite3.Error, OSError) as error:  # A full disk must not stop recall.
                logger.error("%d reads could not be logged: %s", len(rows), error)

    def of(self, memory: str) -> list[Reads]:
        self.flush()
        sql = (
            "SELECT reader, count(*), min(time), max(time) FROM reads WHERE memory = ? GROUP BY 1 ORDER BY 4"
        )
        with closing(self._open()) as database:
            rows = database.execute(sql, (memory,)).fetchall()
        return [
            Reads(reader, times, from_micros(first), from_micros(last)) for reader, times, first, last in rows
        ]

    def _open(self) -> Database:
        database = Database(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS reads (memory TEXT, reader TEXT, time INTEGER)")
        database.execute("CREATE INDEX IF NOT EXISTS reads_by_memory ON reads (memory)")
        return database


class Serving(NamedTuple):
    """A memory that an episode was served."""

    memory: str
    result: str
    """The memory itself, or the duplicate that was served for it."""


class EpisodeLog:
    """What each open episode was served. Not batched: another process may report the outcome at once."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def add(self, episode: str, servings: Iterable[Serving]) -> None:
        with self._opened() as database, database.writing():
            for serving in servings:
                database.execute("INSERT OR IGNORE INTO servings VALUES (?, ?, ?)", (episode, *serving))

    def of(self, episode: str) -> list[Serving]:
        sql = "SELECT memory, result FROM servings WHERE episode = ? ORDER BY rowid"
        with self._opened() as database:
            return [Serving(*row) for row in database.execute(sql, (episode,))]

    def clear(self, episode: str) -> None:
        with self._opened() as database:
            database.execute("DELETE FROM servings WHERE episode = ?", (episode,))

    @contextmanager
    def _opened(self) -> Iterator[Database]:
        with closing(Database(self._path)) as database:
            database.execute(_SERVINGS)
            yield database


class UsageRow(NamedTuple):
    """One day's use of the provider for one purpose."""

    day: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int


class UsageLog:
    """How much the provider was used, by day and purpose."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, day: date, purpose: str, input_tokens: int, output_tokens: int, calls: int = 1) -> None:
        """Numbers below zero correct an estimate."""
        with self._database.writing():
            self._database.execute(
                """INSERT INTO usage VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                calls = calls + excluded.calls, input_tokens = input_tokens + excluded.input_tokens,
                output_tokens = output_tokens + excluded.output_tokens""",
                (day.isoformat(), purpose, calls, input_tokens, output_tokens),
            )
            self._database.execute("DELETE FROM usage WHERE day = ? AND calls = 0", (day.isoformat(),))

    def since(self, first_day: date) -> list[UsageRow]:
        rows = self._database.execute(
            "SELECT * FROM usage WHERE day >= ? ORDER BY 1, 2", (first_day.isoformat(),)
        )
        return [UsageRow(*row) for row in rows]

    def tokens_on(self, day: date) -> int:
        sql = "SELECT sum(input_tokens + output_tokens) FROM usage WHERE day = ?"
        return self._database.value(sql, (day.isoformat(),)) or 0
