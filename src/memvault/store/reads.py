"""Who was served which memory, and when. Ids only, and apart from the ledger, which recall never writes."""

import logging
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memvault.domain.clock import from_micros, to_micros
from memvault.store.database import Database

FLUSH_SECONDS = 1

logger = logging.getLogger(__name__)


class Reads(NamedTuple):
    reader: str
    times: int
    first: datetime
    last: datetime


class ReadLog:
    """Written in batches: a kill can lose its last second."""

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
