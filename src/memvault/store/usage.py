"""How much the provider was used, by day and purpose."""

from datetime import date
from typing import NamedTuple

from memvault.store.database import Database


class DayUsage(NamedTuple):
    day: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int


class UsageLog:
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

    def since(self, first_day: date) -> list[DayUsage]:
        rows = self._database.execute(
            "SELECT * FROM usage WHERE day >= ? ORDER BY 1, 2", (first_day.isoformat(),)
        )
        return [DayUsage(*row) for row in rows]

    def tokens_on(self, day: date) -> int:
        sql = "SELECT sum(input_tokens + output_tokens) FROM usage WHERE day = ?"
        return self._database.value(sql, (day.isoformat(),)) or 0
