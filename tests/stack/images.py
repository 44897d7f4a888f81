"""Local images of the real programs, from their makers' packages, in place of the official images.

tests/stack/sandbox python -m tests.stack.images
"""

import hashlib
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import DEFAULT_EMBEDDER
from tests.stack.downloads import CHECKOUT, compiled_hindsight, debian_root, wheelhouse
from tests.stack.engine import docker, run, running_engine, sandbox
from tests.support.hindsight import service_environment
from tests.support.neo4j import neo4j_lib

LAUNCHERS = Path(__file__).parent / "images"
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_UNUSED = [
    "--exclude=./root",
    "--exclude=./dev/*",
    "--exclude=./usr/share/doc",
    "--exclude=./usr/share/locale",
]
_NO_EXTRAS = ["--exclude=claude_agent_sdk/_bundled", "--exclude=bin/magika"]
_NO_JAVA = "--exclude=./usr/lib/jvm"


def stand_ins():
    """The variables that choose them."""
    with ThreadPoolExecutor() as pool:
        base, neo4j, hindsight = pool.map(lambda make: make(), (_base, _neo4j, _hindsight))
    return {
        "STACK_BASE_IMAGE": base,
        "STACK_REDIS_IMAGE": base,
        "STACK_NEO4J_IMAGE": neo4j,
        "STACK_HINDSIGHT_IMAGE": hindsight,
    }


def copy_checkout(folder):
    """What a server would have cloned, and the wheels that let it build with no network."""
    leftovers = shutil.ignore_patterns("__pycache__")
    for name in ("deploy", "services", "src"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=leftovers)
    files = (
        ".dockerignore",
        "Dockerfile",
        "Makefile",
        "README.md",
        "compose.yml",
        "constraints.txt",
        "pyproject.toml",
    )
    for name in files:
        shutil.copy(CHECKOUT / name, folder)
    shutil.copytree(wheelhouse(), folder / "wheelhouse")
    run("chmod", "-R", "a+rX", folder)
    return folder


def _base():
    return _imported("base", [_NO_JAVA], [])


def _neo4j():
    jars = ["--transform=s,^lib,var/lib/neo4j/lib,S", "-C", neo4j_lib().parent, "lib"]
    return _imported("neo4j", [], ['CMD ["/startup/neo4j"]'], *jars, "-C", LAUNCHERS / "neo4j", "startup")


def _hindsight():
    # The environment keeps its path, which its programs have built in.
    environment, models = compiled_hindsight(), load_settings().model_cache
    embedding = {name: value for name, value in service_environment(models).items() if "_EMBEDDINGS_" in name}
    settings = embedding | {"PATH": f"{environment}/bin:{_SYSTEM_PATH}", "PYTHONUNBUFFERED": "1"}
    folders = (str(path).lstrip("/") for path in (environment, DEFAULT_EMBEDDER.folder_in(models)))
    changes = [f'ENV {name}="{value}"' for name, value in settings.items()]
    return _imported(
        "hindsight",
        [_NO_JAVA, *_NO_EXTRAS],
        changes,
        "-C",
        "/",
        *folders,
        "-C",
        LAUNCHERS / "hindsight",
        "app",
    )


def _imported(name, left_out, changes, *added):
    """One pass from the files to a layer: a Dockerfile's COPY would write each of them three times."""
    pack = ["tar", "--create", "--mode=a+rX", *_UNUSED, *left_out, "-C", debian_root(), ".", *added]
    launchers = [path.read_bytes() for path in sorted(LAUNCHERS.glob(f"{name}/*/*"))]
    tag = f"stand-in-{name}:{hashlib.sha256(repr((pack, changes, launchers)).encode()).hexdigest()[:12]}"
    if not docker("images", "--quiet", tag):
        flags = [f"--change={change}" for change in (f"ENV PATH={_SYSTEM_PATH}", *changes)]
        with subprocess.Popen(pack, stdout=subprocess.PIPE) as packing:
            docker("import", *flags, "-", tag, stdin=packing.stdout, input=None)
        assert packing.returncode in (0, 1)  # 1: a test that runs meanwhile wrote some bytecode.
    return tag


def main():
    with running_engine():
        variables = stand_ins()
        checkout, base = copy_checkout(sandbox() / "checkout"), variables["STACK_BASE_IMAGE"]
        docker("build", "--tag=memvault:newest", f"--build-arg=BASE={base}", checkout)
        tags = docker("images", "--format={{.Repository}}:{{.Tag}}", "--filter=dangling=false").split()
        if outdated := set(tags) - {"memvault:newest", *variables.values()}:
            docker("rmi", *outdated)  # No prune: it would take the build stages that bootstrap reuses.


if __name__ == "__main__":
    main()
