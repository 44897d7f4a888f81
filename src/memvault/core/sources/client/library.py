import os
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypedDict, Unpack

from memvault.client.connection import Connection, PathLike, Time
from memvault.client.identity import client_id
from memvault.core.sources import api as browsing
from memvault.core.sources.api import SHOW_SOURCE, OriginalRequest, Provenance, SourceInfo, SourceReply
from memvault.core.sources.client.committing import Commit, discard_staged
from memvault.core.sources.client.plan import ImportPlan, ImportReport, OnProgress, unobserved
from memvault.core.sources.client.planning import Planner, all_sources
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.fields import checked_input, local_path
from memvault.domain.memory_view import Citation
from memvault.domain.source import SourceKind
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.access import api as passes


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
        from memvault.core.sources.client.watching import watch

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


class Browsing(Connection):
    def browse(
        self,
        *,
        words: str | None = None,
        kind: browsing.MemoryKind | str | None = None,
        type: str | None = None,
        source_id: str | None = None,
        ended: bool = False,
        as_of: Time | None = None,
        known_at: Time | None = None,
        offset: int = 0,
        limit: int = 25,
    ) -> browsing.BrowseReply:
        """A page of memories, the most recently written first. `ended` gives those that recall leaves out."""
        filters = {"words": words, "kind": kind, "type": type, "source_id": source_id, "ended": ended}
        return self._call(
            browsing.BROWSE, **filters, as_of=as_of, known_at=known_at, offset=offset, limit=limit
        )

    def find_sources(
        self,
        label: str | None = None,
        *,
        standing: browsing.SourceStanding | str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> browsing.FindSourcesReply:
        """A page of the sources whose label holds `label`."""
        return self._call(browsing.FIND_SOURCES, label=label, standing=standing, offset=offset, limit=limit)

    def read_source(
        self,
        source: str,
        snapshot: str | None = None,
        *,
        cited: Sequence[Citation] = (),
        offset: int | None = None,
        limit: int = 200,
    ) -> browsing.SourceText:
        """A page of a snapshot's text, with secrets masked and these citations marked."""
        marks = [{"locator": each.locator, "quote": each.quote} for each in cited]
        return self._call(
            browsing.READ_SOURCE, source=source, snapshot=snapshot, cited=marks, offset=offset, limit=limit
        )

    def draw_page(
        self, source: str, page: int, snapshot: str | None = None, *, quotes: Sequence[str] = ()
    ) -> bytes:
        """A page of a PDF as a PNG, with these quotes highlighted."""
        return self._call(browsing.PICTURE, source=source, snapshot=snapshot, page=page, quotes=quotes).png

    def diff(
        self, source: str, earlier: str, snapshot: str | None = None, *, offset: int = 0, limit: int = 400
    ) -> browsing.DiffReply:
        """The lines that differ between two snapshots. `snapshot` defaults to the current one."""
        return self._call(
            browsing.DIFF, source=source, earlier=earlier, snapshot=snapshot, offset=offset, limit=limit
        )

    def create_pass(self, *, once: bool = False) -> passes.Pass:
        """A stand-in for this token, for a browser. With `once`, for a sign-in link."""
        return self._call(passes.CREATE_PASS, once=once)

    def end_pass(self, secret: str) -> None:
        """Sign a browser out."""
        self._call(passes.END_PASS, secret=secret)
