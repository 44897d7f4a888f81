"""What each open episode has been served. Ids only, in the read log's database, as recall never appends."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from memvault.store.database import Database

_TABLE = """CREATE TABLE IF NOT EXISTS servings (
    episode TEXT, memory TEXT, result TEXT, UNIQUE (episode, memory, result))"""


class Serving(NamedTuple):
    memory: str
    result: str
    """The memory itself, or the duplicate that was served for it."""


class EpisodeLog:
    """Not batched as reads are: the outcome may be reported at once, and by another process."""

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
            database.execute(_TABLE)
            yield database
