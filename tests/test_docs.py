import re
import shlex
import subprocess
import sys

import pytest

from tests.support.cli import FRESH_INTERPRETER, Cli
from tests.support.folders import PAGES, REPOSITORY


def blocks(language):
    return [
        block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page_and_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https://)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            assert not anchor or anchor in anchors(path), (page.name, target, anchor)
    readme = REPOSITORY / "README.md"
    for page in set(PAGES) - {readme}:
        assert f"({page.relative_to(REPOSITORY)})" in readme.read_text()


@pytest.mark.parametrize("session", blocks("console"))
def test_shown_sessions_print_what_they_show(embedder, tmp_path, session):
    cli = Cli(tmp_path, FRESH_INTERPRETER)
    (cli.directory / "examples").symlink_to(REPOSITORY / "examples")
    for command, shown in re.findall(r"^\$ memvault (.*)\n((?:[^$].*\n)*)", session, re.M):
        printed = cli(*shlex.split(command)).stdout
        assert all(line.strip() in printed for line in shown.splitlines()), printed


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(embedder, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=REPOSITORY, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout
