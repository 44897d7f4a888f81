"""The library's methods for pages."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.client.connection import PathLike
from memvault.client.methods import Method
from memvault.core.sources.client.library import SourceMethods
from memvault.core.sources.client.plan import ImportReport
from memvault.core.vault.api import RUN_JOBS, RunJobsRequest
from memvault.domain.fields import local_path
from memvault.domain.job import JobKind
from memvault.domain.value import Value
from memvault.errors import InvalidInput, MemvaultError, Unavailable
from memvault.features.pages.api import PAGES_STATUS, RESYNC_PAGES, Effect, SyncReport
from memvault.folders import explained_file_errors

if TYPE_CHECKING:
    from memvault.features.pages.client.migration import Migration

ADOPTED_FOLDER = "memvault"
WATCH_SECONDS = 3


class Adoption(Value):
    """What came of adopting an Obsidian vault: its import, and the first sync of its pages."""

    imported: ImportReport
    sync: SyncReport


class PageMethods(SourceMethods):
    """The part of `Vault` that keeps Markdown pages in step with memory."""

    pages_status = Method(PAGES_STATUS)

    def sync_pages(self, directory: PathLike | None = None, *, restricted: bool | None = None) -> SyncReport:
        """Take a folder's edits, then bring its pages up to date. Without one, those in the vault's home."""
        return self._sync(directory, restricted, is_watching=False)

    def watch_pages(
        self, directory: PathLike | None, stop: threading.Event, *, restricted: bool | None = None
    ) -> Iterator[SyncReport | MemvaultError]:
        """Sync until `stop` is set. Yields each report, or the outage that put it off."""
        while not stop.is_set():
            try:
                yield self._sync(directory, restricted, is_watching=True)
            except Unavailable as outage:
                yield outage
            stop.wait(WATCH_SECONDS)

    def migrate_pages(
        self, original: PathLike, directory: PathLike | None = None, *, dry_run: bool = False
    ) -> "Migration":
        """Copy an Obsidian vault's files in among the pages, sorted by kind, and remember them."""
        from memvault.features.pages.client.migration import Migration, copy_files, plan_migration

        if directory is None and (self.settings.url or not self.pages_status().enabled):
            raise InvalidInput("This home keeps no pages. Name a folder for them on this machine.")
        source, pages = _absolute(original), _absolute(directory or self.settings.home / "pages")
        with explained_file_errors(source):
            files = plan_migration(source, pages, self.workspace)
            if dry_run:
                return Migration(files=tuple(files))
            self.sync_pages(directory)  # It refuses a folder that is not for pages.
            copy_files(source, pages, files)
        return Migration(files=tuple(files), sync=self.sync_pages(directory))

    def adopt_pages(self, original: PathLike, *, folder: str = ADOPTED_FOLDER) -> Adoption:
        """Import an Obsidian vault where it is, and keep the pages in one folder inside it."""

        from memvault.features.pages.markup import is_plain_name

        path = _absolute(original)
        if not path.is_dir():
            raise InvalidInput(f"{path} is not a folder.")
        if not is_plain_name(folder):
            raise InvalidInput(f"folder: {folder!r} must be the plain name of one folder.")
        self.sync_pages(path / folder)  # First, so that a folder of the owner's by that name stops it all.
        return Adoption(imported=self.import_paths(path), sync=self.sync_pages(path / folder))

    def _sync(self, directory: PathLike | None, restricted: bool | None, *, is_watching: bool) -> SyncReport:
        from memvault.features.pages.syncing import SETTLE_SECONDS, SyncOptions, sync_folder

        path = None if directory is None else _absolute(directory)
        if path is None or (
            not self.settings.url and path.resolve() == (self.settings.home / "pages").resolve()
        ):
            if restricted is not None:
                raise InvalidInput("The home's pages follow the setting `pages.restricted`.")
            report = self.call(RESYNC_PAGES)
        else:
            options = SyncOptions(restricted, settle_seconds=SETTLE_SECONDS if is_watching else 0)
            report = sync_folder(self.backend.call, self.backend.stage, path, options)
        for workspace in {each.workspace for each in report.taken if each.effect is Effect.IMPORTED}:
            embedding = RunJobsRequest(workspace=workspace, kinds=(JobKind.EMBED,))
            while self.backend.call(RUN_JOBS, embedding).remaining:
                continue
        return report


def _absolute(path: PathLike) -> Path:
    if not str(path) or "\0" in str(path):
        raise InvalidInput("Name a folder.")
    return local_path(path)
