"""What keeping the pages costs in a large vault, and what it costs those who use the vault meanwhile.

python -m bench.large_vault HOME && python -m bench.pages HOME
"""

import argparse
import shutil
import statistics
import threading
import time
from functools import partial
from pathlib import Path

from bench.timing import seconds_of
from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.core.vault.vault import OpenVault
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.features.pages.serving import PagesChore

RECALLS = 300
PAUSE_SECONDS = 0.03


def opened(home: Path) -> tuple[OpenVault, Vault]:
    vault = open_vault(load_settings(home))
    library = Vault(home, workspace=DEFAULT_WORKSPACE, backend=LocalBackend(vault))
    library.recall("warm")  # The search index is not the pages' cost.
    return vault, library


def measure_syncs(home: Path) -> None:
    with opened(home)[1] as library:
        memories = sum(workspace.memories for workspace in library.status().workspaces)
        timings = {"all pages": seconds_of(library.sync_pages), "nothing new": seconds_of(library.sync_pages)}
        library.remember("The spare key is in the shed.")
        timings["one new note"] = seconds_of(library.sync_pages)
        library.remember("The gate code changes monthly.")
    with opened(home)[1] as library:
        timings["one new note, vault just opened"] = seconds_of(library.sync_pages)
    sizes = [page.stat().st_size for page in (home / "pages").rglob("*.md")]
    print(f"{memories:,} memories on {len(sizes):,} pages, the largest of {max(sizes) // 1024} KiB")
    for name, seconds in timings.items():
        print(f"{name:32} {seconds:7.2f} s {seconds / timings['all pages']:7.1%}")


def measure_recall(home: Path) -> None:
    """The worst case: the chore has every page to write."""
    vault, library = opened(home)
    chore, stop = PagesChore(vault), threading.Event()

    def keep() -> None:
        while not stop.wait(chore()):
            continue

    with library:
        alone = recall_seconds(library)
        thread = threading.Thread(target=keep)
        thread.start()
        beside = recall_seconds(library)
        stop.set()
        thread.join()
    for name, percentile in (("median", 49), ("95th percentile", 94)):
        before, after = (statistics.quantiles(each, n=100)[percentile] for each in (alone, beside))
        print(f"recall, {name}: {before * 1000:.0f} ms, and {after / before:.2f} times that beside the chore")


def recall_seconds(library: Vault) -> list[float]:
    timings = []
    for number in range(RECALLS):
        time.sleep(PAUSE_SECONDS)
        timings.append(seconds_of(partial(library.recall, f"who restarts gateway {number}")))
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    home = parser.parse_args().home
    if (home / "pages").exists():
        parser.error("this home has pages already; use one that `bench.large_vault` made")
    for measure in (measure_syncs, measure_recall):
        try:
            measure(home)
        finally:
            shutil.rmtree(home / "pages", ignore_errors=True)


if __name__ == "__main__":
    main()
