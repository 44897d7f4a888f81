"""Import speed against the bare embedder, a repeated import against the first, and memory against size.

python -m bench.importing [FOLDER]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memvault.app.settings import load_settings
from memvault.app.vault import OpenVault
from memvault.domain.limits import MIB
from memvault.domain.memory import Memory

PYTHON_DOCS = Path("/usr/share/doc/python3/html/_sources")
SMALL_SHARE = 4
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def run_import(folder: Path, home: Path) -> tuple[float, float]:
    """Seconds and peak MiB of the whole command, start-up included."""
    command = [sys.executable, "-m", "memvault", "import", str(folder), "--yes", "--json"]
    environment = {**os.environ, "MEMVAULT_HOME": str(home), "MEMVAULT_URL": ""}
    started = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The import of {folder} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * RSS_UNIT_BYTES / MIB


def embed_bare(home: Path) -> tuple[int, float]:
    """The very texts that the import embedded, in one call, with the model already loaded."""
    vault = OpenVault(load_settings(home))
    entries = vault.ledger.follow([Memory], vault.store.workspace_id("default"))
    texts = [entry.record.indexed_text for entry in entries]
    embedder = vault.embedder.get()
    started = time.perf_counter()
    embedder.embed_passages(texts)
    return len(texts), time.perf_counter() - started


def copy_share(folder: Path, target: Path) -> Path:
    target.mkdir()
    for number, path in enumerate(
        sorted(path for path in folder.rglob("*") if path.is_file())[::SMALL_SHARE]
    ):
        shutil.copy(path, target / f"{number}-{path.name}")
    return target


def index_mib(home: Path) -> float:
    return sum(path.stat().st_size for path in home.glob("vault/index/*/*")) / MIB


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else PYTHON_DOCS
    if not folder.is_dir():
        sys.exit(f"{folder} is not there. Install Debian's python3-doc, or name a folder.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        _, small_peak = run_import(copy_share(folder, scratch / "small"), scratch / "small-home")
        first_seconds, peak = run_import(folder, scratch / "home")
        again_seconds, _ = run_import(folder, scratch / "home")
        passages, bare_seconds = embed_bare(scratch / "home")
        figures = {
            "files": sum(path.is_file() for path in folder.rglob("*")),
            "passages": passages,
            "import_seconds": first_seconds,
            "bare_embedder_seconds": bare_seconds,
            "share_of_bare_throughput": bare_seconds / first_seconds,
            "again_share_of_first": again_seconds / first_seconds,
            "peak_mib_quarter": small_peak,
            "index_mib_quarter": index_mib(scratch / "small-home"),
            "peak_mib_whole": peak,
            "index_mib_whole": index_mib(scratch / "home"),
        }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
