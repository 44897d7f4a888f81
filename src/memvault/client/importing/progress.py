"""How an import tells its caller where it is."""

from collections.abc import Callable
from enum import StrEnum


class Phase(StrEnum):
    SCANNING = "Scanning"
    READING = "Reading"
    COMMITTING = "Committing"
    EMBEDDING = "Embedding"
    COMPARING = "Comparing"
    EXTRACTING = "Extracting claims"


OnProgress = Callable[[Phase, int, int | None], None]
"""Called with the phase, the steps done, and their total where it is known."""


def unobserved(phase: Phase, done: int, total: int | None) -> None:
    pass
