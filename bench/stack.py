"""The whole stack's memory, with 100,000 memories, as many edges, and every engine in use.

make bench-stack
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from bench.large_vault import MEMORIES, MEMORIES_A_NOTE
from bench.varied_vault import build_varied_vault, questions_on, vocabulary, write_further_notes
from memvault import Vault
from memvault.core.vault.api import PROJECTIONS, ProjectionState, ProjectionStatus
from memvault.core.vault.settings import load_settings
from memvault.domain.operation import DEFAULT_WORKSPACE, Request
from memvault.features.backups.recovery_key import export_recovery_key
from tests.stack.engine import running_engine, sandbox, until
from tests.stack.images import stand_ins
from tests.stack.server import API, Server

MIB = 2**20
TARGET_MIB = 6 * 1024
RECALLS = 200
SAMPLE_SECONDS = 2
IMPORTED_NOTES = 40
"""Enough to show a worker's memory, which does not grow from job to job."""


def used_mib(container: dict) -> float:
    """As `docker stats` counts it: all that is charged to the container, less cache that is idle."""
    name = f"{sandbox().name}/{container['Id']}"
    group = Path("/sys/fs/cgroup", name)
    usage, idle = "memory.current", "inactive_file"
    if not group.exists():
        group, usage, idle = (
            Path("/sys/fs/cgroup/memory", name),
            "memory.usage_in_bytes",
            "total_inactive_file",
        )
    counters = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    return (int((group / usage).read_text()) - int(counters[idle])) / MIB


def watch(containers: dict[str, dict], stop: Event) -> list[dict[str, float]]:
    samples = []
    while not stop.wait(SAMPLE_SECONDS):
        samples.append({name: used_mib(container) for name, container in containers.items()})
    return samples


def deploy_with(server: Server, home: Path) -> None:
    """The vault moves to the server as an embedded one would."""
    copy, key = server.home / "copy", server.home / "recovery.key"
    with Vault(home) as vault:
        vault.create_backup(copy)
    export_recovery_key(load_settings(home), key)
    server.install()
    server.set_up("make", "-C", server.checkout, "up", f"RESTORE={copy}", f"KEY={key}", timeout=None)


def projections(vault: Vault) -> dict[str, ProjectionStatus]:
    return {each.name: each for each in vault.backend.call(PROJECTIONS, Request()).projections}


def work(vault: Vault, memories: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_further_notes(Path(folder), IMPORTED_NOTES)
        vault.import_paths(folder)
    (workspace,) = vault.status().workspaces
    assert workspace.memories >= memories, workspace
    while projections(vault)["graph"].state is not ProjectionState.CURRENT:
        time.sleep(10)
    for number, question in enumerate(questions_on(memories // MEMORIES_A_NOTE, vocabulary(), RECALLS)):
        assert vault.recall(question, effort="deep" if number % 10 == 0 else "fast").results
    # A cold Neo4j misses the first query's deadline, and is then left alone for a while.
    until(lambda: vault.neighbours("topic 0", hops=1).engine == "graphd")
    assert vault.neighbours("topic 0", hops=3).edges  # The third hop is too wide for graphd.
    vault.create_backup("/backups")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=MEMORIES)
    parser.add_argument("--home", type=Path, help="Where the vault is built, or was by an earlier run.")
    options = parser.parse_args()
    home, memories = options.home or sandbox() / "built", options.memories
    if not home.exists():
        build_varied_vault(home, memories, linked=True)
    with running_engine(), ThreadPoolExecutor(1) as pool:
        deploy_with(server := Server(stand_ins()), home)
        token, stop = server.secret("owner-token"), Event()
        watching = pool.submit(watch, server.containers(), stop)
        try:
            with Vault(sandbox() / "client", url=API, token=token, workspace=DEFAULT_WORKSPACE) as vault:
                work(vault, memories)
                statuses = projections(vault)
        finally:
            stop.set()
        samples = watching.result()
        restarted = [name for name, container in server.containers().items() if container["RestartCount"]]
        assert not restarted, f"{restarted} died, perhaps at their memory limits"

    print(f"\n{memories:,} memories, MiB\n{'':<10}{'at the end':>12}{'peak':>8}")
    for name in sorted(samples[-1]):
        print(f"{name:<10}{samples[-1][name]:>12,.0f}{max(sample[name] for sample in samples):>8,.0f}")
    totals = [sum(sample.values()) for sample in samples]
    print(
        f"{'together':<10}{totals[-1]:>12,.0f}{max(totals):>8,.0f}  {max(totals) / TARGET_MIB:.2f} of 6 GiB"
    )
    for each in statuses.values():
        print(f"{each.name}: {each.state}. {each.detail}")


if __name__ == "__main__":
    main()
