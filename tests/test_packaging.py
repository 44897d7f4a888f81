import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from uv import find_uv_bin

from tests.support.cli import Cli
from tests.support.folders import EXAMPLES, REPOSITORY
from tests.support.needs import lacking


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    if not shutil.which("git"):
        lacking("git")
    copy = tmp_path / "checkout"
    shutil.copytree(REPOSITORY, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "dist"))
    git = (
        "git",
        "-C",
        copy,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    )
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Copy")):
        run(*git, *arguments)
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_outside_the_checkout_it_runs_the_main_job(embedder, checkout, tmp_path, origin):
    uv, environment = find_uv_bin(), tmp_path / "environment"
    requirement = f"memvault @ git+{checkout.as_uri()}"
    if origin == "wheel":
        run(uv, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path / "dist", checkout)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    run(uv, "venv", "--python", sys.executable, environment)
    run(
        uv,
        "pip",
        "install",
        "--python",
        environment,
        "--constraint",
        checkout / "constraints.txt",
        requirement,
    )
    shutil.rmtree(checkout)

    installed = Cli(tmp_path, [environment / "bin" / "memvault"])
    with installed.started("tour", EXAMPLES, "--ask", "when are deploys frozen?", "--port", "0") as tour:
        shown = "".join(iter(lambda: "" if "Serving" in (line := tour.stdout.readline()) else line, ""))
        assert tour.poll() is None
    assert "notes/ops/deploy.md, line 12" in shown
    assert installed.json("recall", "deploys")["notices"] == []
    assert "torch" not in run(uv, "pip", "list", "--python", environment)


def test_every_dependency_is_pinned_and_no_pin_has_an_address():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    pins = (REPOSITORY / "constraints.txt").read_text()
    extras = [name for names in project["optional-dependencies"].values() for name in names]
    for requirement in (*project["dependencies"], *extras):
        assert re.search(rf"^{re.match(r'[a-z0-9-]+', requirement)[0]}==", pins, re.MULTILINE), requirement
    assert "://" not in pins
