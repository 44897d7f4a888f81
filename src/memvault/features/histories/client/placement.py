"""Where a past session belongs: in its project's workspace, or nowhere if that project is excluded.

A marker goes with its checkout and the agents' transcripts do not, so exclusions are kept in the home too.
"""

import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from memvault.disk import read_if_present, replace_file
from memvault.domain.agents import OUTSIDE_WORKSPACE
from memvault.hook.cleaning import as_name
from memvault.hook.project import Project, ensure_project, find_project

_INCLUDED = b"included "


class Exclusions:
    """One file in the home for each folder, with the id of the checkout that was excluded or included."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "excluded"

    def follow(self, project: Project) -> None:
        checkout = project.checkout_id.encode()
        included = _INCLUDED + checkout
        word, opposite = (checkout, included) if project.excluded else (included, checkout)
        replace_file(str(self._record(project.root)), word)
        for record in self._folder.glob("*"):
            if record.read_bytes() == opposite:
                record.unlink()

    def may_cover(self, directory: str) -> bool:
        """For a folder that is gone. It may have been a worktree, or a former place, of any project."""
        folders = (Path(directory), *Path(directory).parents)
        known = (read_if_present(str(self._record(str(folder)))) for folder in folders)
        if any(each and each.startswith(_INCLUDED) for each in known):
            return False
        return any(not record.read_bytes().startswith(_INCLUDED) for record in self._folder.glob("*"))

    def covering(self, directory: str, project: Project | None) -> Path | None:
        """The record of an excluded checkout that was there, and whose marker is not."""
        for folder in (Path(directory), *Path(directory).parents):
            record = self._record(str(folder))
            if (checkout := read_if_present(str(record))) is not None:
                is_marked = project is not None and project.checkout_id.encode() == checkout
                return None if is_marked or checkout.startswith(_INCLUDED) else record
            if project and record == self._record(project.root):
                break
        return None

    def _record(self, folder: str) -> Path:
        try:
            name = os.fsencode(os.path.realpath(folder))
        except (OSError, ValueError):  # A transcript can name what is no path at all.
            name = b""
        return self._folder / sha256(name).hexdigest()[:32]


class Placement(NamedTuple):
    """A session's workspace and project, or why it is refused."""

    workspace: str | None
    project: str | None = None
    refusal: str | None = None
    warning: str | None = None


def place_of(directory: str | None, *, marking: bool, exclusions: Exclusions | None = None) -> Placement:
    """As the hook decides it. Without `marking`, nothing is written to a checkout."""
    if not (directory and Path(directory).is_absolute()):  # Such as one recorded on Windows.
        return Placement(OUTSIDE_WORKSPACE, warning=_not_here(directory))
    try:
        project = ensure_project(directory) if marking else find_project(directory)
    except OSError as error:
        return Placement(None, refusal=f"the project at {directory} cannot be marked ({error.strerror})")
    if exclusions and (record := exclusions.covering(directory, project)):
        return Placement(
            None, refusal=f"the project that was at {directory} is excluded, until you delete {record}"
        )
    if project is None:
        folders = (Path(directory), *Path(directory).parents)
        # Unlike `Path`, these take a forbidden or impossible path for an absent one.
        root = next((each for each in folders if os.path.exists(each / ".git")), None)  # noqa: PTH110
        if root and not marking:
            return Placement(None, as_name(root.name))
        is_here = os.path.isdir(directory)  # noqa: PTH112
        if not is_here and exclusions and exclusions.may_cover(directory):
            doubt = f"its directory {directory} is gone, and may have been a checkout of an excluded project"
            return Placement(None, refusal=f"{doubt}. If it was not, create that directory and import again")
        return Placement(OUTSIDE_WORKSPACE, warning=None if is_here else _not_here(directory))
    if project.excluded:
        state = "has a marker that cannot be read" if project.is_damaged else "is excluded"
        return Placement(None, refusal=f"the project {project.name} {state}")
    return Placement(project.workspace, as_name(project.name))


def _not_here(directory: str | None) -> str:
    return f"its directory {directory} is not on this machine, so it goes to `{OUTSIDE_WORKSPACE}`"
