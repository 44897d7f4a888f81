"""The folders of excluded projects. A marker goes with its checkout, and the agents' transcripts do not."""

import os
from hashlib import sha256
from pathlib import Path

from memvault.client.hook import files
from memvault.client.hook.project import Project


class Exclusions:
    """One file in the home for each folder, which holds the id of the checkout that was excluded."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "excluded"

    def follow(self, project: Project) -> None:
        own, checkout = self._record(project.root), project.checkout_id.encode()
        if project.excluded:
            files.write(str(own), checkout)
            return
        for record in self._folder.glob("*"):
            if record == own or record.read_bytes() == checkout:
                record.unlink()

    def covering(self, directory: str, project: Project | None) -> Path | None:
        """The record of an excluded checkout that was there, and whose marker is not."""
        for folder in (Path(directory), *Path(directory).parents):
            record = self._record(str(folder))
            if (checkout := files.read(str(record))) is not None:
                return None if project and project.checkout_id.encode() == checkout else record
            if project and record == self._record(project.root):
                break
        return None

    def _record(self, folder: str) -> Path:
        try:
            name = os.fsencode(os.path.realpath(folder))
        except (OSError, ValueError):  # A transcript can name what is no path at all.
            name = b""
        return self._folder / sha256(name).hexdigest()[:32]
