"""A real Neo4j, from the jars that its makers publish on Maven Central."""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError
from platformdirs import user_cache_path

from tests.support.needs import lacking
from tests.support.servers import LOOPBACK, eventually, free_port

VERSION = "5.26.19"
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>memvault</groupId><artifactId>neo4j-for-tests</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
    </dependency>
  </dependencies>
</project>"""
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_SETTINGS = """
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.memory.pagecache.size=128m
db.tx_log.preallocate=false
dbms.usage_report.enabled=false
"""


def neo4j_lib() -> Path:
    """The folder of jars, fetched once for all runs."""
    folder = user_cache_path("memvault-tests", ensure_exists=True) / f"neo4j-{VERSION}"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel test workers share the folder.
        if not (folder / "installed").exists():
            _fetch(folder)
            (folder / "installed").touch()
    return folder / "lib"


def _fetch(folder):
    if not shutil.which("mvn"):
        lacking("Maven, to fetch Neo4j")
    folder.mkdir(exist_ok=True)
    (folder / "pom.xml").write_text(_POM)
    command = [
        "mvn",
        "--batch-mode",
        "--quiet",
        "-Dmaven.artifact.threads=16",
        _COPY,
        "-DoutputDirectory=lib",
        "-DincludeScope=runtime",
    ]
    fetched = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if fetched.returncode:
        lacking(f"Neo4j {VERSION}: {fetched.stdout}{fetched.stderr}")


class _Service:
    """A process that runs for the length of a `with`, and can be killed and started again meanwhile."""

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.process = self._spawn()
        try:
            self._wait_until_usable()
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()


def run_cypher(url, secret, cypher, database="neo4j", **parameters):
    options = {"auth": ("neo4j", secret), "telemetry_disabled": True, "notifications_min_severity": "OFF"}
    with GraphDatabase.driver(url, **options) as driver:
        return [
            each.values() for each in driver.execute_query(cypher, parameters, database_=database).records
        ]


class Neo4j(_Service):
    """One server, on a loopback port, with all its files in `home`."""

    password = "a password for tests"

    def __init__(self, home, heap="512m", quick_start=True):
        self.home, self.port = home, free_port()
        self.url = f"bolt://127.0.0.1:{self.port}"
        # Without the optimising compiler it starts on half the CPU, and runs slower.
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] if quick_start else []
        self._java = ["java", f"-Xmx{heap}", *options, "-cp", f"{neo4j_lib()}/*"]
        if not shutil.which("java"):
            lacking("Java 17, to run Neo4j")
        (home / "conf").mkdir(parents=True)
        (home / "conf" / "neo4j.conf").write_text(_SETTINGS.format(port=self.port))

    def run(self, cypher):
        return run_cypher(self.url, self.password, cypher)

    def _spawn(self):
        folders = f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}"
        with (self.home / "console.log").open("a") as log:
            command = [*self._java, "org.neo4j.server.CommunityEntryPoint", *folders]
            return subprocess.Popen(command, stdout=log, stderr=log)

    def _wait_until_usable(self):
        eventually(self._listens)
        with suppress(AuthError):  # After a restart it has the password already.
            change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
            run_cypher(self.url, "neo4j", change, "system", password=self.password)

    def _listens(self):
        assert self.process.poll() is None, (self.home / "console.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Graphd(_Service):
    """The real service, in a process of its own. It keeps its port when it is started again."""

    token = "a-token-for-tests"
    probe = "/ready"

    def __init__(self, neo4j, folder):
        self.neo4j, self.port = neo4j, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        (folder / "token").write_text(f"{self.token}\n")
        (folder / "password").write_text(f"{neo4j.password}\n")
        self.environment = {
            "GRAPHD_TOKEN_FILE": str(folder / "token"),
            "GRAPHD_NEO4J_URL": neo4j.url,
            "GRAPHD_NEO4J_PASSWORD_FILE": str(folder / "password"),
        }
        self.settings = {"MEMVAULT_GRAPH__URL": self.url, "MEMVAULT_GRAPH__TOKEN_FILE": str(folder / "token")}
        """For the vault that uses it."""

    def _spawn(self):
        command = [sys.executable, "-m", "memvault_graphd", "--port", str(self.port)]
        return subprocess.Popen(command, env=os.environ | self.environment)

    def _wait_until_usable(self):
        eventually(self._is_ready)

    def _is_ready(self):
        assert self.process.poll() is None
        with suppress(httpx2.TransportError):
            return httpx2.get(self.url + self.probe, **LOOPBACK).is_success
        return False
