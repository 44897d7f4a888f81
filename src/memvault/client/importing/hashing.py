"""Hashing files, without reading again one that has plainly not been touched."""

import os
import time
from pathlib import Path

from memvault.disk import file_sha256

SETTLED_NANOSECONDS = 3 * 10**9
"""Some file systems keep times to two seconds, so a file that was just written proves nothing."""


class FileHasher:
    def __init__(self) -> None:
        self._known: dict[str, tuple[tuple[int, ...], str]] = {}

    def sha256(self, path: Path, status: os.stat_result) -> str:
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        known = self._known.get(str(path))
        if known and known[0] == signature:
            return known[1]
        digest = file_sha256(path)
        if status.st_ctime_ns < time.time_ns() - SETTLED_NANOSECONDS:
            self._known[str(path)] = signature, digest
        return digest
