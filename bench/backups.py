"""A second backup of an unchanged vault, against the first. Exits 1 if it copies a snapshot.

python -m bench.backups [--memories 100000]
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from bench.large_vault import MEMORIES, build_vault
from memvault import Vault


class Run(NamedTuple):
    seconds: float
    snapshot_files: int
    """As the backup reports it. The rest is read off the folder."""
    files_written: int
    bytes_written: int
    bytes_added: int


def back_up(vault: Vault, folder: Path) -> Run:
    before, started = files_in(folder), time.perf_counter()
    backup = vault.create_backup(folder)
    seconds, after = time.perf_counter() - started, files_in(folder)
    written = [
        now.st_size
        for path, now in after.items()
        if path not in before or now.st_mtime_ns != before[path].st_mtime_ns
    ]
    added = sum(now.st_size for now in after.values()) - sum(was.st_size for was in before.values())
    return Run(round(seconds, 2), backup.files_copied, len(written), sum(written), added)


def files_in(folder: Path) -> dict[Path, os.stat_result]:
    return {path: path.stat() for path in folder.rglob("*") if path.is_file()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=MEMORIES)
    memories = parser.parse_args().memories
    with tempfile.TemporaryDirectory() as scratch:
        build_vault(Path(scratch, "home"), memories)
        with Vault(Path(scratch, "home")) as vault:
            first, again = (back_up(vault, Path(scratch, "backups")) for _ in range(2))
    ratios = {name: round(b / a, 4) for name, a, b in zip(Run._fields, first, again, strict=True)}
    figures = {"first": first._asdict(), "again": again._asdict(), "again_share_of_first": ratios}
    print(json.dumps({"memories": memories, "load": os.getloadavg()[0], **figures}, indent=2))
    sys.exit(again.snapshot_files > 0)


if __name__ == "__main__":
    main()
