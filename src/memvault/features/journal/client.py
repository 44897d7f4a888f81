"""The library's methods for the journal, and the survey of a checkout that `discover` sends.

The survey goes by rule, from the checkout's top-level names and manifests. No link is followed.
"""

import datetime
import json
import logging
import os
import re
import stat
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memvault.client.connection import Connection, PathLike
from memvault.client.methods import Method
from memvault.core.vault.api import RUN_JOBS
from memvault.domain.job import JobKind
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.journal.api import (
    DISCOVER,
    FINDING_CHARS_MAX,
    FINDINGS_MAX,
    INJECT,
    JOURNAL,
    DiscoverReply,
    JournalReply,
)
from memvault.features.journal.periods import Span, machine_zone
from memvault.hook.project import find_project

ENTRIES_MAX = 2_000
MANIFEST_BYTES_MAX = 256 * 1024
DEPENDENCIES_MAX = 12

_STACK = {
    "Python": "pyproject.toml setup.py requirements*.txt Pipfile",
    "Node.js": "package.json",
    "TypeScript": "tsconfig*.json",
    "Deno": "deno.json*",
    "Rust": "Cargo.toml",
    "Go": "go.mod",
    "Ruby": "Gemfile",
    "PHP": "composer.json",
    "Elixir": "mix.exs",
    "Swift": "Package.swift",
    "Dart": "pubspec.yaml",
    ".NET": "*.sln *.csproj *.fsproj",
    "Maven": "pom.xml",
    "Gradle": "build.gradle*",
    "CMake": "CMakeLists.txt",
    "Nix": "flake.nix",
    "Terraform": "*.tf",
    "Docker": "Dockerfile* compose.y*ml docker-compose.y*ml",
    "package manager uv": "uv.lock",
    "package manager Poetry": "poetry.lock",
    "package manager npm": "package-lock.json",
    "package manager pnpm": "pnpm-lock.yaml",
    "package manager Yarn": "yarn.lock",
    "package manager Bun": "bun.lock*",
}
_CONVENTIONS = {
    "Make": "Makefile",
    "just": "[Jj]ustfile",
    "EditorConfig": ".editorconfig",
    "pre-commit": ".pre-commit-config.yaml",
    "ruff": "ruff.toml .ruff.toml",
    "mypy": "mypy.ini",
    "pytest": "pytest.ini conftest.py",
    "tox": "tox.ini",
    "ESLint": "eslint.config.* .eslintrc*",
    "Prettier": ".prettierrc* prettier.config.*",
    "Biome": "biome.json*",
    "Jest": "jest.config.*",
    "Vitest": "vitest.config.*",
    "Playwright": "playwright.config.*",
    "rustfmt": "rustfmt.toml .rustfmt.toml",
    "golangci-lint": ".golangci.*",
    "RuboCop": ".rubocop.yml",
    "clang-format": ".clang-format",
    "GitHub configuration": ".github",
    "GitLab CI": ".gitlab-ci.yml",
    "CONTRIBUTING guide": "CONTRIBUTING*",
    "AGENTS.md": "AGENTS.md",
    "CLAUDE.md": "CLAUDE.md",
}
_PYTHON_TOOLS = ("ruff", "black", "isort", "mypy", "pyright", "pytest", "coverage", "tox")
_GENERATED = frozenset(("node_modules", "__pycache__", "venv", "target", "dist", "build"))
_PLAIN_NAME = re.compile(r"[\w.+@/:-]{1,45}")
_REQUIREMENT = re.compile(r"[\w.-]+")
_GO_REQUIREMENT = re.compile(r"^(?:require |\t)(\S+) v\S+$", re.MULTILINE)

logger = logging.getLogger(__name__)

SUMMARY_SECONDS_MAX = 60


class Survey(NamedTuple):
    """What a checkout's top level tells of it."""

    project: str
    stack: tuple[str, ...]
    layout: tuple[str, ...]
    conventions: tuple[str, ...]


def discover_once(vault: "JournalMethods", directory: Path) -> None:
    """Give the project around `directory` its note, if it has none. A failure must not stop a session."""
    project = find_project(str(directory))
    if project and not project.excluded and project.workspace == vault.workspace:
        try:
            vault.discover(project.root)
        except MemvaultError as error:
            logger.warning("No discovery note was made: %s", error)


def survey(root: Path) -> Survey:
    names, folders = _top_level(root)
    python, node = _manifest(root / "pyproject.toml"), _manifest(root / "package.json")
    dependencies = (
        *(m[0] for line in _names(python, "project", "dependencies") if (m := _REQUIREMENT.match(line))),
        *(name for name in _names(python, "tool", "poetry", "dependencies") if name != "python"),
        *_names(node, "dependencies"),
        *_names(_manifest(root / "Cargo.toml"), "dependencies"),
        *_GO_REQUIREMENT.findall(_text(root / "go.mod")),
    )
    tools = (tool for tool in _PYTHON_TOOLS if tool in _names(python, "tool"))
    scripts = (f"script {name}" for name in _plain(_names(node, "scripts")))
    shown_folders = (name for name in _plain(folders) if not name.startswith(".") and name not in _GENERATED)
    return Survey(
        project=re.sub(r"[^\w.-]+", "-", root.resolve().name)[:FINDING_CHARS_MAX] or "root",
        stack=_bounded(*_signalled(_STACK, names), *_plain(dependencies)[:DEPENDENCIES_MAX]),
        layout=_bounded(*(f"{name}/" for name in shown_folders)),
        conventions=_bounded(*_signalled(_CONVENTIONS, names), *tools, *scripts),
    )


def _top_level(root: Path) -> tuple[list[str], list[str]]:
    """Every name, and those of folders."""
    try:
        with os.scandir(root) as listing:
            entries = sorted(islice(listing, ENTRIES_MAX), key=lambda entry: entry.name)
            return [e.name for e in entries], [e.name for e in entries if e.is_dir(follow_symlinks=False)]
    except OSError as error:
        raise InvalidInput(f"path: {root} cannot be listed ({error.strerror}).") from None


def _signalled(signs: dict[str, str], names: list[str]) -> Iterator[str]:
    for finding, patterns in signs.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split() for name in names):
            yield finding


def _text(path: Path) -> str:
    """Empty for anything but a regular file of a manifest's size."""
    # Without O_NONBLOCK, opening a named pipe would wait for a writer.
    with suppress(OSError), open(path, "rb", opener=_open_in_place) as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size <= MANIFEST_BYTES_MAX:
            return file.read(MANIFEST_BYTES_MAX).decode("utf-8-sig", errors="replace")
    return ""


def _open_in_place(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _manifest(path: Path) -> Any:
    try:
        return json.loads(_text(path)) if path.suffix == ".json" else tomllib.loads(_text(path))
    except (ValueError, RecursionError):  # Its name alone still tells the stack.
        return None


def _names(manifest: Any, *keys: str) -> list[str]:
    """The keys or strings found under `keys`, whatever shape the manifest has."""
    for key in keys:
        manifest = manifest.get(key) if isinstance(manifest, dict) else None
    return [name for name in manifest if isinstance(name, str)] if isinstance(manifest, dict | list) else []


def _plain(names: Iterable[str]) -> list[str]:
    return [name for name in names if _PLAIN_NAME.fullmatch(name)]


def _bounded(*findings: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(findings))[:FINDINGS_MAX]


class JournalMethods(Connection):
    """The part of `Vault` that keeps the journal and a project's first note."""

    inject = Method(INJECT, "text", "A long one is filed by topic. It can be recalled once this returns.")

    def journal(
        self,
        span: Span | str = Span.DAY,
        *,
        date: datetime.date | str | None = None,
        zone: str | None = None,
        limit: int | None = None,
        wait: bool = False,
    ) -> JournalReply:
        """The day, week or month around `date`. With `wait`, the owner runs a pending summary's job first."""
        fields = {"span": span, "date": date, "zone": zone or machine_zone(), "limit": limit}
        reply = self.call(JOURNAL, **fields)
        if not (wait and reply.summary_pending):
            return reply
        self.call(RUN_JOBS, workspace=self.workspace, kinds=(JobKind.SUMMARISE,), seconds=SUMMARY_SECONDS_MAX)
        return self.call(JOURNAL, **fields)

    def discover(self, checkout: PathLike) -> DiscoverReply:
        """Note a checkout's stack, layout and conventions, unless this workspace has such a note."""
        return self.call(DISCOVER, **survey(Path(checkout))._asdict())
