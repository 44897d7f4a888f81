"""A real Redis and real worker processes, on loopback."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import httpx2
import redis

from tests.support.needs import lacking
from tests.support.servers import LOOPBACK, eventually, free_port

PASSWORD = "p@ss/word:#1"


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.client = redis.Redis("127.0.0.1", self.port, password=PASSWORD, retry=None)
        self._process = None
        (folder / "password").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())

    @property
    def environment(self):
        return {
            "MEMVAULT_WORKERS__BROKER_URL": f"redis://127.0.0.1:{self.port}/0",
            "MEMVAULT_WORKERS__BROKER_PASSWORD_FILE": str(self.folder / "password"),
        }

    def start(self):
        program = shutil.which("redis-server") or lacking("redis-server")
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        self._process = subprocess.Popen([program, *options], cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class WorkerProcess:
    def __init__(self, name, folder, environment):
        self.name, self.home, self.log = name, folder / name, folder / f"{name}.log"
        self.port = free_port()
        self.process = None
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("MEMVAULT_")}
        self._environment = inherited | environment | {"MEMVAULT_HOME": str(self.home)}

    def start(self):
        command = [sys.executable, "-m", "memvault_worker", "--name", self.name, "--port", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def get(self, path):
        return httpx2.get(f"http://127.0.0.1:{self.port}{path}", **LOOPBACK)

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx2.TransportError):
            return self.get("/ready").is_success
