"""Every `memvault` command in the docs exists as written, and those that need nothing outside are run."""

import re
import shlex
import shutil

import pytest
import typer

from memvault.cli.main import app
from tests.support.folders import EXAMPLES, PAGES

PLACEHOLDER = r"\b[A-Z][A-Z_]*\b(?![^\"]*\"( |$))|\$"
NEEDS_SOMETHING_OUTSIDE = (
    r"^(setup|service|connect|unlock|open|serve|readiness|doctor|hindsight|provider login|import-history"
    r"|app-server|mcp|mount|unmount|grep|spool|backup pull|backup retire|checkpoint --accept)\b"
    r"|--watch|--extract|schedule \S+$|^import \S+$|^backup list ~"
)


def shown_in_blocks(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S))
    return [line.strip() for line in re.findall(r"^memvault ([^#\n]*)", blocks, re.M)]


def shown_anywhere(page):
    return shown_in_blocks(page) + re.findall(r"`memvault ([a-z][^`]*)`", page.read_text())


def runnable(page):
    unfit = re.compile(f"{PLACEHOLDER}|{NEEDS_SOMETHING_OUTSIDE}")
    return [line for line in shown_in_blocks(page) if not unfit.search(line)]


def faults_of(line):
    command, words = typer.main.get_command(app), line.split()
    while words and hasattr(command, "commands") and words[0][0].islower():
        if (command := command.get_command(None, name := words.pop(0))) is None:
            return [name]
    flags = {flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}
    return [flag for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]*", line) if flag not in {*flags, "--help"}]


def test_a_wrong_command_or_flag_is_noticed():
    assert faults_of("backup make DIR") == ["make"]
    assert faults_of("recall QUERY --limit 3 --top 3") == ["--top"]


def test_each_command_and_flag_exists():
    wrong = {(page.name, line) for page in PAGES for line in shown_anywhere(page) if faults_of(line)}
    assert not wrong


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.stem)
def test_a_pages_commands_run_in_their_order(cli, page):
    shutil.copytree(EXAMPLES, cli.directory / "notes")
    cli("import", "notes", "--yes")
    for line in runnable(page):
        command, _, redirected = re.sub(r"~/|/mnt/", "", line).partition(" > ")
        printed = cli(*shlex.split(command)).stdout
        if redirected:
            (cli.directory / redirected).write_text(printed)
