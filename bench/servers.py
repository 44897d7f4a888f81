"""A real `memvault serve` on a free loopback port."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx2


class Server(NamedTuple):
    url: str
    process_id: int


@contextmanager
def serving(home: Path) -> Iterator[Server]:
    """With the pages off: their first writing is measured by a benchmark of its own."""
    command = [sys.executable, "-m", "memvault", "serve", "--port", "0", "--json"]
    environment = os.environ | {"MEMVAULT_HOME": str(home), "MEMVAULT_PAGES__ENABLED": "false"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
            while not httpx2.get(f"{url}/ready", trust_env=False, timeout=600).is_success:
                time.sleep(0.2)
            yield Server(url, process.pid)
        finally:
            process.terminate()
