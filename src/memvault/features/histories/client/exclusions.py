"""The folders of excluded projects. A marker goes with its checkout, and the agents' transcripts do not."""

import os
from hashlib import sha256
from pathlib import Path

from memvault.disk import read_if_present, replace_file
from memvault.hook.project import Project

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
