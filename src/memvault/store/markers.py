"""Small content-free values that change in place, such as the ledger's signed head."""

from memvault.store.database import Database


class Markers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> bytes | None:
        value: bytes | None = self._database.value("SELECT value FROM markers WHERE name = ?", (name,))
        return value

    def set(self, name: str, value: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO markers VALUES (?, ?)", (name, value))

    def clear(self, name: str) -> None:
        self._database.execute("DELETE FROM markers WHERE name = ?", (name,))
