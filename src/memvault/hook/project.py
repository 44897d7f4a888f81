"""A project is known by a marker in Git's common directory, never by a name or a path.

So worktrees share it, a move keeps it, and no commit or clone carries it. Git itself is not run.
"""

import json
import os
from typing import NamedTuple

from memvault.disk import create_file_once, read_if_present, replace_file
from memvault.domain.agents import OUTSIDE_WORKSPACE, PROJECT_WORKSPACE_PREFIX

MARKER = "memvault.json"
_IDS = ("project_id", "workspace", "checkout_id")


class Project(NamedTuple):
    """A Git repository, and the workspace that its marker binds it to."""

    project_id: str
    workspace: str
    checkout_id: str
    name: str
    root: str
    excluded: bool

    @property
    def is_damaged(self) -> bool:
        """Its marker cannot be read. It counts as excluded, since that may be what the marker said."""
        return not self.project_id


class _Checkout(NamedTuple):
    root: str
    common: str

    @property
    def marker(self) -> str:
        return os.path.join(self.common, MARKER)

    @property
    def name(self) -> str:
        """A worktree goes by the name of its main checkout."""
        parent, last = os.path.split(self.common)
        return os.path.basename(parent if last == ".git" else self.root) or "root"


def find_project(directory: str) -> Project | None:
    checkout = _find_checkout(directory)
    return _read_marker(checkout) if checkout else None


def ensure_project(directory: str) -> Project | None:
    """Marks a Git checkout that has no marker yet. None outside any."""
    checkout = _find_checkout(directory)
    if checkout is None:
        return None
    if project := _read_marker(checkout):
        return project
    project_id, checkout_id = os.urandom(8).hex(), os.urandom(8).hex()
    new = Project(project_id, PROJECT_WORKSPACE_PREFIX + project_id, checkout_id, "", "", excluded=False)
    create_file_once(checkout.marker, _marker_content(new))
    return _read_marker(checkout)  # That of another hook, if it came first.


def save_project(project: Project) -> None:
    checkout = _find_checkout(project.root)
    if checkout is None or not os.path.isdir(checkout.common):
        raise FileNotFoundError(f"{project.root} is not in a Git checkout.")
    replace_file(checkout.marker, _marker_content(project))


def workspace_for(directory: str) -> str | None:
    """Where a session in this directory belongs; None if it is excluded. Marks a new project."""
    project = ensure_project(directory)
    if project is None:
        return OUTSIDE_WORKSPACE
    return None if project.excluded else project.workspace


def _find_checkout(directory: str) -> _Checkout | None:
    try:
        root = os.path.realpath(directory)
    except (OSError, ValueError):  # A deleted working directory, or no path at all.
        return None
    while True:
        git = os.path.join(root, ".git")
        if os.path.isfile(os.path.join(git, "HEAD")):
            return _Checkout(root, git)
        if (link := _first_line(git)).startswith("gitdir:"):  # A worktree or a submodule.
            own = os.path.join(root, link.removeprefix("gitdir:").strip())
            common = os.path.join(own, _first_line(os.path.join(own, "commondir")))
            return _Checkout(root, os.path.realpath(common))
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(8192)).rstrip("\r\n").replace("\0", "")
    except OSError:
        return ""


def _read_marker(checkout: _Checkout) -> Project | None:
    damaged = Project("", "", "", checkout.name, checkout.root, excluded=True)
    try:
        content = read_if_present(checkout.marker)
        if content is None:  # A worktree whose main checkout has moved cannot see its marker.
            return None if os.path.isdir(checkout.common) else damaged
        saved = json.loads(content)
        ids = {name: saved[name] for name in _IDS}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return damaged
    if not all(value and isinstance(value, str) for value in ids.values()):
        return damaged
    return damaged._replace(**ids, excluded=bool(saved.get("excluded")))


def _marker_content(project: Project) -> bytes:
    saved = {name: getattr(project, name) for name in (*_IDS, "excluded")}
    return json.dumps(saved, indent=2).encode() + b"\n"
