"""The real Hindsight on a real PostgreSQL, both on loopback."""

import fcntl
import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
from platformdirs import user_cache_path

from memvault.models.catalogue import DEFAULT_EMBEDDER
from tests.support.needs import lacking
from tests.support.servers import PATIENCE_SECONDS, eventually, free_port

VERSION = "1.2.0"
API_KEY = "a-key-for-tests"


def hindsight_environment() -> Path:
    """One folder, made once for all runs. Its `bin/` has `hindsight-api`, `initdb` and `postgres`."""
    folder = user_cache_path("memvault-tests", ensure_exists=True) / f"hindsight-{VERSION}"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel test workers share the folder.
        if not (folder / "installed").exists():
            _install(folder)
            (folder / "installed").touch()
    return folder


def _install(folder):
    if not shutil.which("micromamba"):
        lacking("micromamba, to install Hindsight")
    shutil.rmtree(folder, ignore_errors=True)
    packages = ["python=3.12", "pip", "postgresql", "pgvector"]
    hindsight = [
        f"hindsight-api-slim[local-onnx]=={VERSION}",
        "openai<3",
    ]  # It cannot start with a newer one.
    for command in (
        ["micromamba", "create", "-yq", "-p", folder, "-c", "conda-forge", "--override-channels", *packages],
        [folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", *hindsight],
    ):
        installed = subprocess.run(command, capture_output=True, text=True)
        if installed.returncode:
            lacking(f"Hindsight: {installed.stderr}")


def service_environment(model_cache):
    """What deploy/hindsight.md asks for. It embeds with the model that memvault has fetched already."""
    model = DEFAULT_EMBEDDER.folder_in(model_cache)
    own = {
        "TENANT_EXTENSION": "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension",
        "TENANT_API_KEY": API_KEY,
        "LLM_PROVIDER": "none",
        "MCP_ENABLED": "false",
        "LOG_LEVEL": "warning",
        "LLM_TRACE_MAX_CHARS": "1",
        "WORKER_ID": "hindsight",
        "RERANKER_PROVIDER": "rrf",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_PATH": str(model / "onnx/model_quantized.onnx"),
        "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(model),
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    }
    quiet = {
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "HF_HUB_OFFLINE": "1",
    }
    return {f"HINDSIGHT_API_{name}": value for name, value in own.items()} | quiet


@dataclass
class Hindsight:
    folder: Path
    """All that it writes: the database's files and both logs."""
    port: int = field(default_factory=free_port)
    database_port: int = field(default_factory=free_port)
    process: subprocess.Popen = field(init=False)
    http: httpx2.Client = field(init=False)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def sql(self, statement):
        return self._client("psql", "-Atc", statement)

    def rows(self):
        """Every row that is not deleted, as text."""
        return self._client("pg_dump", "--data-only")

    def files_holding(self, text):
        self.sql("CHECKPOINT")
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.folder)) for path in files if text.encode() in _read(path))

    def bank(self, method, bank, path="", **content):
        return self.http.request(method, f"/v1/default/banks/{bank}{path}", **content)

    def documents(self, bank):
        """By id."""
        return {each["id"]: each for each in self.bank("GET", bank, "/documents").json().get("items", ())}

    def lose_every_bank(self):
        """What a wipe looks like from outside, without the wait for a new start."""
        self.sql("TRUNCATE banks, documents, memory_units CASCADE")

    @contextmanager
    def frozen(self):
        """It takes connections, and answers none."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def _client(self, program, *arguments):
        address = ["-h", "127.0.0.1", "-p", str(self.database_port), "-U", "hindsight", "-d", "postgres"]
        command = [hindsight_environment() / "bin" / program, *address, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@contextmanager
def running_hindsight(folder, model_cache, port=None, installation=None, **settings):
    programs = (installation or hindsight_environment()) / "bin"
    hindsight = Hindsight(folder, port or free_port())
    environment = service_environment(model_cache) | {
        "HOME": str(folder),
        "PATH": os.defpath,
        "HINDSIGHT_API_WORKER_POLL_INTERVAL_MS": "100",
        "HINDSIGHT_API_DATABASE_URL": f"postgresql://hindsight@127.0.0.1:{hindsight.database_port}/postgres",
        **{f"HINDSIGHT_API_{name}": value for name, value in settings.items()},
    }
    with ExitStack() as stack:
        stack.enter_context(_postgres(programs, hindsight))
        command = [programs / "hindsight-api", "--host", "127.0.0.1", "--port", str(hindsight.port)]
        hindsight.process = stack.enter_context(_running(command, folder / "hindsight.log", environment))
        headers = {"Authorization": f"Bearer {API_KEY}"}
        hindsight.http = stack.enter_context(
            httpx2.Client(base_url=hindsight.url, headers=headers, trust_env=False, timeout=PATIENCE_SECONDS)
        )
        eventually(lambda: _is_up(hindsight))
        yield hindsight


@contextmanager
def _postgres(programs, hindsight):
    # PostgreSQL refuses to run as root. In a user namespace of its own, it is somebody else.
    not_root = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    data, log = hindsight.folder / "data", hindsight.folder / "postgres.log"
    if not data.exists():
        create = [programs / "initdb", "-D", data, "-U", "hindsight", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run([*not_root, *create], check=True, capture_output=True)
    options = ["-h", "127.0.0.1", "-p", str(hindsight.database_port), "-k", "", "-F"]
    with _running([*not_root, programs / "postgres", "-D", data, *options], log, {"LC_ALL": "C"}):
        eventually(lambda: "ready to accept connections" in log.read_text())
        yield


@contextmanager
def _running(command, log, environment):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment, cwd=log.parent)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()


def _is_up(hindsight):
    assert hindsight.process.poll() is None, (hindsight.folder / "hindsight.log").read_text()[-1_000:]
    try:
        return hindsight.http.get("/health").is_success
    except httpx2.TransportError:
        return False


def _read(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:  # The database is running.
        return b""
