"""The owner's changes to a project's marker."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memvault.domain.agents import PROJECT_WORKSPACE_PREFIX
from memvault.errors import Damaged, InvalidInput, NotFound, Unavailable
from memvault.features.histories.client.placement import Exclusions
from memvault.hook.project import Project, ensure_project, find_project, save_project

_PROJECT_ID = re.compile("[0-9a-f]{16}")


def current(directory: str) -> Project:
    if project := find_project(directory):
        return _sound(project)
    raise NotFound("There is no project here yet. In a Git checkout, `memvault project init` makes one.")


def initialise(directory: str) -> Project:
    return _sound(_marked(directory))


def join(directory: str, project_id: str) -> Project:
    """The checkout keeps an id of its own. It is also the way to repair a damaged marker."""
    if not _PROJECT_ID.fullmatch(project_id):
        raise InvalidInput("That is not a project's id. `memvault project show` prints the command to use.")
    project = _marked(directory)
    return _saved(
        project._replace(
            project_id=project_id,
            workspace=PROJECT_WORKSPACE_PREFIX + project_id,
            checkout_id=project.checkout_id or os.urandom(8).hex(),
        )
    )


def set_excluded(directory: str, excluded: bool, home: Path) -> Project:
    project = _saved(initialise(directory)._replace(excluded=excluded))
    with _explained():
        Exclusions(home).follow(project)
    return project


def _marked(directory: str) -> Project:
    with _explained():
        project = ensure_project(directory)
    if project is None:
        raise InvalidInput("A project is a Git checkout, and this folder is in none. Run `git init` first.")
    return project


def _sound(project: Project) -> Project:
    if project.is_damaged:
        raise Damaged(
            "The marker, memvault.json in Git's directory, cannot be read, so nothing is captured here. "
            "Run `git worktree repair` after a move, or else `memvault project join ID`."
        )
    return project


def _saved(project: Project) -> Project:
    with _explained():
        save_project(project)
    return project


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"The project's marker cannot be written: {error.strerror or error}") from None
