import os
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypedDict, Unpack

from memvault.client.identity import client_id
from memvault.client.importing.committing import Commit, discard_staged
from memvault.client.importing.plan import ImportPlan, ImportReport
from memvault.client.importing.planning import Planner, all_sources
from memvault.client.importing.progress import OnProgress, unobserved
from memvault.client.library.connection import Connection, PathLike
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.errors import InvalidInput, MemvaultError
from memvault.domain.fields import checked_input
from memvault.domain.local_paths import local_path
from memvault.domain.source import SourceKind
from memvault.protocol.importing import Provenance
from memvault.protocol.sources import SHOW_SOURCE, OriginalRequest, SourceInfo, SourceReply


class ImportOptions(TypedDict, total=False):
    origin: str | None
    kind: SourceKind | str | None
    owner: str | None
    reason: str | None
    sensitivity: Sensitivity | str | None
    reliability: Reliability | str | None
    domain: Domain | str | None
    extract: bool | None
    reread: bool
    let_in: bool


class Importing(Connection):
    def plan_import(
        self, *paths: PathLike, progress: OnProgress = unobserved, **options: Unpack[ImportOptions]
    ) -> ImportPlan:
        """Say what importing these files and folders would do. The vault's memory does not change."""
        origin, reread = options.pop("origin", None), options.pop("reread", False)
        with checked_input():
            provenance = Provenance.model_validate(options)
            return self._planner.plan(
                _absolute(paths), self.workspace, provenance, origin=origin, reread=reread, progress=progress
            )

    def commit_import(
        self, plan: ImportPlan, *, allow_missing: bool = False, progress: OnProgress = unobserved
    ) -> ImportReport:
        """Carry out a plan, refusing each file that changed since. Returns once it is all recallable."""
        with checked_input():
            return Commit(self.backend, plan, allow_missing=allow_missing, progress=progress).run()

    def discard_import(self, plan: ImportPlan) -> None:
        """Drop a plan's staged copies now. Otherwise they expire after a day."""
        discard_staged(self.backend, plan)

    def import_paths(
        self,
        *paths: PathLike,
        allow_missing: bool = False,
        progress: OnProgress = unobserved,
        **options: Unpack[ImportOptions],
    ) -> ImportReport:
        """Plan and commit in one step."""
        plan = self.plan_import(*paths, progress=progress, **options)
        return self.commit_import(plan, allow_missing=allow_missing, progress=progress)

    def watch(
        self,
        *paths: PathLike,
        stop: threading.Event | None = None,
        allow_missing: bool = False,
        **options: Unpack[ImportOptions],
    ) -> Iterator[ImportReport | MemvaultError]:
        """Import whenever the files change, until `stop` is set. Yields each report, or what put it off."""
        from memvault.client.importing.watching import watch

        def import_once() -> ImportReport:
            return self.import_paths(*paths, allow_missing=allow_missing, **options)

        return watch(_absolute(paths), import_once, stop or threading.Event(), self.settings.home)

    def list_sources(self) -> Iterator[SourceInfo]:
        """Every source, whatever its state."""
        return all_sources(self.backend, self.workspace)

    def show_source(self, source: str) -> SourceReply:
        """A source and its snapshots, by id or label."""
        return self._call(SHOW_SOURCE, source=source)

    def original(self, source: str, snapshot: str | None = None) -> bytes:
        """The exact bytes that were imported."""
        with checked_input():
            request = OriginalRequest(workspace=self.workspace, source=source, snapshot=snapshot)
        return self.backend.original(request)

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.backend, client_id(self.settings), self.settings.home)


def _absolute(paths: Sequence[PathLike]) -> list[Path]:
    if not paths or not all(os.fspath(path) and "\0" not in os.fspath(path) for path in paths):
        raise InvalidInput("paths: name at least one file or folder, and no empty one.")
    return [local_path(path) for path in paths]
