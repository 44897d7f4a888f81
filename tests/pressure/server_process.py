"""A real `memvault serve` in a process of its own, and what Linux says of it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

from memvault import Vault
from tests.support.servers import eventually, web_client

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def status_of(proc, field):
    """Sizes are in KiB."""
    lines = (proc / "status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


@dataclass
class ServerProcess:
    url: str
    token: str
    home: Path
    process_id: int
    http: httpx2.Client

    @property
    def proc(self):
        return Path("/proc", str(self.process_id))

    def status(self, field):
        return status_of(self.proc, field)

    def forget_peak(self):
        (self.proc / "clear_refs").write_text("5")

    def errors(self):
        return _errors(self.home)

    def open_files(self):
        targets = []
        for descriptor in (self.proc / "fd").iterdir():
            with suppress(FileNotFoundError):
                targets.append(str(descriptor.readlink()))
        return targets

    def descendants(self):
        """With those that have ended, and that nobody has waited for."""
        parents = {}
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                parents[int(stat.parent.name)] = int(stat.read_bytes().rpartition(b")")[2].split()[1])
        found = [self.process_id]
        for each in found:
            found += [child for child, parent in parents.items() if parent == each]
        return found[1:]

    def cpu_seconds(self):
        """With that of its children."""
        ticks = []
        for each in (self.process_id, *self.descendants()):
            with suppress(OSError):
                ticks += Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def server_process(home, environment=()):
    """An unexpected error fails the test."""
    with Vault(home) as vault:
        token = vault.create_token(f"test-{time.time_ns()}", owner=True).token
    command = [sys.executable, "-m", "memvault", "serve", "--port", "0", "--json"]
    named = dict(environment, MEMVAULT_HOME=str(home))
    named["HF_HUB_OFFLINE"] = "1"  # No request makes it fetch a model.
    with (
        home.with_suffix(".log").open("w") as errors,
        subprocess.Popen(command, env=os.environ | named, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            url = json.loads(b"".join(process.stdout.readline() for _ in range(3)))["url"]
            with web_client(url) as http:
                eventually(lambda: http.get("/ready").is_success)
                yield ServerProcess(url, token, home, process.pid, http)
        finally:
            process.kill()
    assert _errors(home) == []


def _errors(home):
    return [line for line in home.with_suffix(".log").read_text().splitlines() if "failed with" in line]
