"""The time and memory caps for the readers that run in this process."""

import time

from memvault.domain.errors import Unreadable
from memvault.domain.limits import MIB, ReadLimits

PART_BYTES = 1_024  # About what a passage, a message or a parser's token takes.


class Budget:
    def __init__(self, limits: ReadLimits) -> None:
        self._limits = limits
        self._deadline = time.monotonic() + limits.parse_seconds

    def check(self, parts: int) -> None:
        """Raises `Unreadable` when time is up, or when so many parts would not fit in memory."""
        if time.monotonic() > self._deadline:
            seconds = self._limits.parse_seconds
            raise Unreadable(f"takes more than {seconds:g} seconds to read (setting `limits.parse_seconds`)")
        if parts * PART_BYTES > self._limits.parse_memory_mib * MIB:
            mib = self._limits.parse_memory_mib
            raise Unreadable(f"needs more than {mib} MiB to read (setting `limits.parse_memory_mib`)")
