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

    def add(self, day: date, purpose: str, input_tokens: int, output_tokens: int) -> None:
        self._database.execute(
            """INSERT INTO usage VALUES (?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET calls = calls + 1,
            input_tokens = input_tokens + excluded.input_tokens,
            output_tokens = output_tokens + excluded.output_tokens""",
            (day.isoformat(), purpose, input_tokens, output_tokens),
        )

    def since(self, first_day: date) -> list[DayUsage]:
        rows = self._database.execute(
            "SELECT * FROM usage WHERE day >= ? ORDER BY 1, 2", (first_day.isoformat(),)
        )
        return [DayUsage(*row) for row in rows]

    def tokens_on(self, day: date) -> int:
        sql = "SELECT sum(input_tokens + output_tokens) FROM usage WHERE day = ?"
        return self._database.value(sql, (day.isoformat(),)) or 0
