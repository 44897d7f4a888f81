"""Each line of the two tables runs in the machine's bash and in the virtual one, on the same files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memvault import Vault
from tests.support.needs import lacking

FILES = {
    "journal.md": b"Started the journal.\n",
    "notes/deploy.md": b"# Deploys\n\nDeploys are frozen on Fridays.\nRollbacks need no approval.\n",
    "notes/home.md": b"- Bins go out on Tuesday.\n- The spare key is in the garden shed.\n",
    "notes/été 2026.md": "Le déploiement est gelé.\n".encode(),
    "notes/old/week.md": b"Friday was quiet.\n",
    "data/people.csv": b"name,age,city\nAda,36,London\nBob,7,Paris\nCy,52,London\n",
    "data/logo.png": b"\x89PNG\r\n\x1a\n\x00\xff\xfe",
    "data/latin.txt": b"caf\xe9\n",
}


def table(name):
    return Path(__file__).with_name(name).read_text().splitlines()


@pytest.fixture(scope="module")
def backend(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("bash"):
        lacking("bash and the GNU commands")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MEMVAULT_URL", raising=False)
        with Vault(tmp_path_factory.mktemp("home"), workspace="default") as vault:
            yield vault.backend


@pytest.fixture(scope="module")
def unchanged(backend):
    return filled(backend, "unchanged")


def filled(backend, workspace):
    vault = Vault(backend=backend, workspace=workspace)
    vault.set_memory_paths([])
    for name, content in FILES.items():
        vault.write_file(f"/work/{name}", content)
    return vault


def in_real_bash(folder, command):
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    environment = {"PATH": os.defpath, "LC_ALL": "C.UTF-8"}
    done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True)
    left = {
        str(path.relative_to(folder)): path.is_dir() or (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in folder.rglob("*")
    }
    return done.stdout.decode(), done.returncode, bool(done.stderr), left


def in_virtual_bash(vault, command):
    result = vault.shell().run(f"cd /work; {command}")
    left = {
        info.path.removeprefix("/work/"): info.is_folder
        or (vault.read_file(info.path).content, info.executable)
        for info in vault.list_files("/work", recursive=True).entries
    }
    complains = any(not line.startswith("memvault: /work/") for line in result.stderr.splitlines())
    return result.stdout, result.exit_code, complains, left


@pytest.mark.parametrize("command", table("reading.txt"))
def test_a_command_prints_what_bash_prints(unchanged, tmp_path, command):
    assert in_virtual_bash(unchanged, command) == in_real_bash(tmp_path / "work", command)


@pytest.mark.parametrize(("number", "command"), list(enumerate(table("changing.txt"))))
def test_a_command_leaves_the_files_that_bash_leaves(backend, tmp_path, number, command):
    vault = filled(backend, f"changed-{number}")
    assert in_virtual_bash(vault, command) == in_real_bash(tmp_path / "work", command)
