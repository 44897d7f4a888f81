"""What the images are made of, fetched once: no registry of images is in reach of the tests.

python -m tests.stack.downloads
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from memvault.core.vault.settings import load_settings
from tests.support.hindsight import hindsight_environment
from tests.support.neo4j import neo4j_lib

CHECKOUT = Path(__file__).parents[2]
COMPOSE_VERSION = "2.40"
DEBIAN_PACKAGES = (
    "base-files,bash,coreutils,dash,openjdk-17-jre-headless,python3,python3-pip,redis-server,tzdata"
)
_FINISH = """
python3 -m compileall -q /usr/lib/python3.11
cat /usr/share/ca-certificates/mozilla/* >/etc/ssl/certs/ca-certificates.crt
"""
_WARM_UP = """
import alembic.command, asyncpg, compileall, hindsight_api.api, hindsight_api.main, onnxruntime, psycopg2
import sqlalchemy.dialects.postgresql, uvicorn.protocols.http.auto
from transformers import AutoTokenizer
compileall.compile_dir(hindsight_api.__path__[0], quiet=2)
"""


def cache():
    return user_cache_path("memvault-tests", ensure_exists=True)


def debian_root():
    """Packages are only unpacked, which takes a fifth of the time that installing them would."""

    def unpack(folder):
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        _run(*as_root, "mmdebstrap", "--variant=extract", f"--include={DEBIAN_PACKAGES}", "bookworm", folder)
        _run(*as_root, "chroot", folder, "sh", "-ec", _FINISH)

    return _once("debian", DEBIAN_PACKAGES + _FINISH, unpack)


def wheelhouse():
    project, pins = tomllib.loads((CHECKOUT / "pyproject.toml").read_text()), CHECKOUT / "constraints.txt"
    wanted = [
        *project["project"]["dependencies"],
        *project["project"]["optional-dependencies"]["stack"],
        *project["build-system"]["requires"],
        "openai-codex-cli-bin",
        "uv",
        "async-timeout",  # Debian's Python needs it, and pip goes by the one that runs it.
    ]
    download = [sys.executable, "-m", "pip", "download", "--python-version=3.11", "--only-binary=:all:"]
    return _once(
        "wheels",
        f"{wanted}{pins.read_text()}",
        lambda folder: _run(*download, "-c", pins, "-d", folder, *wanted),
    )


def compose_plugin():
    package = f"docker-compose={COMPOSE_VERSION}"
    create = ["micromamba", "create", "-yq", "-c", "conda-forge", "--override-channels", package, "-p"]
    return _once("compose", package, lambda folder: _run(*create, folder)) / "bin/docker-compose"


def compiled_hindsight():
    """A container cannot keep the bytecode, and would spend most of each start on making it."""
    environment = hindsight_environment()
    python = ["env", "-u", "PYTHONDONTWRITEBYTECODE", "HF_HUB_OFFLINE=1", environment / "bin/python"]
    _once("compiled", environment.name + _WARM_UP, lambda _: _run(*python, "-c", _WARM_UP))
    return environment


def models():
    folder = load_settings().model_cache
    _run(sys.executable, "-m", "memvault", "fetch-models")
    return folder


def _once(name, recipe, make):
    folder = cache() / f"stack-{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (done := Path(f"{folder}.done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            done.touch()
    return folder


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def main():
    # They mostly wait for the network. The two that use micromamba share its lock, so they go in turn.
    steps = (lambda: (compiled_hindsight(), compose_plugin()), debian_root, wheelhouse, neo4j_lib, models)
    with ThreadPoolExecutor(len(steps)) as pool:
        for outcome in [pool.submit(step) for step in steps]:
            outcome.result()


if __name__ == "__main__":
    main()
