"""The library's methods for importing sources and reading them."""

import os
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from memvault.client.connection import Connection, PathLike
from memvault.client.methods import Method
from memvault.core.sources import api
from memvault.core.sources.api import CLASSIFY, ClassifyReply, OriginalRequest, Provenance, SourceInfo
from memvault.core.sources.client.plan import ImportPlan, ImportReport, OnProgress, unobserved
from memvault.core.vault.identity import client_id
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.fields import checked_input, local_path
from memvault.domain.memory_view import Citation
from memvault.domain.source import SourceKind
from memvault.errors import InvalidInput, MemvaultError

if TYPE_CHECKING:
    from memvault.core.sources.client.planning import Planner


class ImportOptions(TypedDict, total=False):
    """The keywords that every way of importing takes."""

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


def _as_marks(_: Connection, cited: Sequence[Citation] | None) -> list[dict[str, object]]:
    return [{"locator": each.locator, "quote": each.quote} for each in cited or ()]


class SourceMethods(Connection):
    """The part of `Vault` that imports files and shows what came of them."""

    show_source = Method(api.SHOW_SOURCE, "source")
    find_sources = Method(api.FIND_SOURCES, "label")
    read_source = Method(api.READ_SOURCE, "source snapshot", "Secrets are masked.", cited=_as_marks)
    diff = Method(api.DIFF, "source earlier snapshot", "`snapshot` defaults to the current one.")
    browse = Method(api.BROWSE, note="The most recently written come first.")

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
        from memvault.core.sources.client.committing import Commit

        with checked_input():
            return Commit(self.backend, plan, allow_missing=allow_missing, progress=progress).run()

    def discard_import(self, plan: ImportPlan) -> None:
        """Drop a plan's staged copies now. Otherwise they expire after a day."""
        from memvault.core.sources.client.committing import discard_staged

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
        from memvault.core.sources.client.planning import all_sources

        return all_sources(self.backend, self.workspace)

    def classify(
        self,
        pattern: str,
        *,
        sensitivity: Sensitivity | str | None = None,
        domain: Domain | str | None = None,
        reliability: Reliability | str | None = None,
    ) -> ClassifyReply:
        """Set these for a source, or for every one under a folder or pattern of labels. Imports keep them."""
        return self.call(
            CLASSIFY,
            pattern=pattern,
            classes={"sensitivity": sensitivity, "domain": domain, "reliability": reliability},
        )

    def draw_page(
        self, source: str, page: int, snapshot: str | None = None, *, quotes: Sequence[str] = ()
    ) -> bytes:
        """A page of a PDF as a PNG, with these quotes highlighted."""
        return self.call(api.PICTURE, source=source, snapshot=snapshot, page=page, quotes=quotes).png

    def original(self, source: str, snapshot: str | None = None) -> bytes:
        """The exact bytes that were imported."""
        with checked_input():
            request = OriginalRequest(workspace=self.workspace, source=source, snapshot=snapshot)
        return self.backend.original(request)

    @cached_property
    def _planner(self) -> "Planner":
        from memvault.core.sources.client.planning import Planner

        return Planner(self.backend, client_id(self.settings), self.settings.home)


def _absolute(paths: Sequence[PathLike]) -> list[Path]:
    if not paths or not all(os.fspath(path) and "\0" not in os.fspath(path) for path in paths):
        raise InvalidInput("paths: name at least one file or folder, and no empty one.")
    return [local_path(path) for path in paths]
