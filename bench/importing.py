"""Import speed against the bare embedder, a repeated import against the first, and memory against size.

python -m bench.importing [FOLDER]
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.domain.memory import Memory

PYTHON_DOCS = Path("/usr/share/doc/python3/html/_sources")
SMALL_SHARE = 4
SAMPLE_SECONDS = 0.5


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    """Up to the moment that the search index starts to be built."""


def run_import(folder: Path, home: Path) -> Run:
    """The whole command, start-up and parsing process included."""
    command = [sys.executable, "-m", "memvault", "import", str(folder), "--yes", "--json"]
    environment = {**os.environ, "MEMVAULT_HOME": str(home), "MEMVAULT_URL": ""}
    started, cpu_before, peak_mib = time.perf_counter(), children_cpu_seconds(), 0.0
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(OSError, sqlite3.Error):  # The vault may not be there yet, or the process over.
            high_water = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            if high_water and has_jobs(home):
                peak_mib = int(high_water[1]) / 1024
        with suppress(subprocess.TimeoutExpired):
            process.wait(SAMPLE_SECONDS)
    if process.returncode:
        sys.exit(f"The import of {folder} failed.")
    return Run(time.perf_counter() - started, children_cpu_seconds() - cpu_before, peak_mib)


def has_jobs(home: Path) -> bool:
    with closing(sqlite3.connect(f"{(home / 'vault' / 'ledger.db').as_uri()}?mode=ro", uri=True)) as ledger:
        return ledger.execute("SELECT 1 FROM jobs").fetchone() is not None


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def embed_bare(home: Path) -> tuple[int, Run]:
    """The very texts that the import embedded, in one call, with the model already loaded."""
    vault = open_vault(load_settings(home))
    entries = vault.ledger.follow([Memory], vault.store.workspace_id("default"))
    texts = [entry.record.indexed_text for entry in entries]
    embedder = vault.embedder.get()
    started, cpu_before = time.perf_counter(), time.process_time()
    embedder.embed_passages(texts)
    return len(texts), Run(time.perf_counter() - started, time.process_time() - cpu_before, 0)


def copy_share(folder: Path, target: Path) -> Path:
    target.mkdir()
    for number, path in enumerate(
        sorted(path for path in folder.rglob("*") if path.is_file())[::SMALL_SHARE]
    ):
        shutil.copy(path, target / f"{number}-{path.name}")
    return target


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else PYTHON_DOCS
    if not folder.is_dir():
        sys.exit(f"{folder} is not there. Install Debian's python3-doc, or name a folder.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        quarter = run_import(copy_share(folder, scratch / "small"), scratch / "small-home")
        first, again = (run_import(folder, scratch / "home") for _ in range(2))
        passages, bare = embed_bare(scratch / "home")
    figures = {
        "files": sum(path.is_file() for path in folder.rglob("*")),
        "passages": passages,
        "import_seconds": first.seconds,
        "bare_embedder_seconds": bare.seconds,
        "share_of_bare_throughput": bare.seconds / first.seconds,
        "share_by_cpu_time": bare.cpu_seconds / first.cpu_seconds,
        "import_busy_cores": first.cpu_seconds / first.seconds,
        "bare_busy_cores": bare.cpu_seconds / bare.seconds,
        "again_share_of_first": again.seconds / first.seconds,
        "peak_mib_quarter": quarter.peak_mib,
        "peak_mib_whole": first.peak_mib,
    }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
