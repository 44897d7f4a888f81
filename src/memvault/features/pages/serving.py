"""The vault's side of a sync, and the home's own `pages/`, which a server keeps up in its spare time.

A file that the owner puts among the pages is a source like any imported one. It is never rewritten.
"""

import time
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote

from memvault.core.sources.api import CommitRequest, FileOutcome, StagedFile
from memvault.core.sources.importing import commit
from memvault.core.sources.preview import stage
from memvault.core.vault.dispatch import handles, perform
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER, Caller
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.operation import Request
from memvault.domain.reading import format_of
from memvault.domain.source import Source
from memvault.errors import InvalidInput
from memvault.features.pages import api
from memvault.features.pages.api import (
    Contents,
    Effect,
    FetchedPages,
    PageListing,
    PagesStatus,
    SyncReport,
    Taken,
    TakenReply,
)
from memvault.features.pages.folder import PageFolder
from memvault.features.pages.markup import workspace_folder_of
from memvault.features.pages.plan import planner_of
from memvault.features.pages.syncing import SETTLE_SECONDS, SyncOptions, sync_folder

ELSEWHERE_MARKER = "pages elsewhere"
"""Set once a folder outside the home has been synced."""
AT_ONCE = SyncOptions()

POLL_SECONDS = 2
PATIENCE_SECONDS = 60
"""The longest that it waits for writes to pause."""
BUSY_REST, IDLE_REST = 3, 20
"""Seconds of rest for each second of work, with and without pages left to write."""
_PACE = SyncOptions(settle_seconds=SETTLE_SECONDS, seconds_max=0.25)


def home_folder(vault: OpenVault) -> PageFolder:
    return PageFolder(vault.home.path / "pages")


def sync_home(vault: OpenVault, pace: SyncOptions = AT_ONCE) -> SyncReport:
    """With pages switched off, it takes the last edits and removes the pages."""
    folder, switches = home_folder(vault), vault.policy.pages
    if not switches.enabled and not folder.load().pages:
        return SyncReport(folder=str(folder.path))
    options = replace(pace, restricted=switches.restricted, is_home=True, keep_none=not switches.enabled)
    return sync_folder(
        partial(perform, vault, LOCAL_OWNER), partial(stage, vault, LOCAL_OWNER), folder.path, options
    )


class PagesChore:
    """A server's short rounds of syncing the home's pages, in the pauses between writes."""

    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._position = -1
        self._last_round = time.monotonic()

    def __call__(self) -> float:
        """One short round. Returns the seconds to rest before the next."""
        started, position = time.monotonic(), self._vault.ledger.head().position
        is_quiet, self._position = position == self._position, position
        if not is_quiet and started - self._last_round < PATIENCE_SECONDS:
            return POLL_SECONDS
        report = sync_home(self._vault, _PACE)
        self._last_round = time.monotonic()
        seconds = self._last_round - started
        if report.remaining and (report.written or report.taken):
            return seconds * BUSY_REST
        return min(max(POLL_SECONDS, seconds * IDLE_REST), PATIENCE_SECONDS)


@handles(api.LIST_PAGES)
def list_pages(vault: OpenVault, caller: Caller, request: api.ListPagesRequest) -> PageListing:
    if not request.for_home and vault.store.markers.get(ELSEWHERE_MARKER) is None:
        vault.store.markers.set(ELSEWHERE_MARKER, b"1")
    public_key = vault.store.signer.public_key
    if request.known and request.known == planner_of(vault).cursor(request.restricted):
        return PageListing(vault=public_key, cursor=request.known)
    plan = planner_of(vault).plan(request.restricted)
    return PageListing(
        vault=public_key,
        cursor=plan.cursor,
        contents=Contents(position=plan.position, withheld=plan.withheld, stamps=plan.stamps),
    )


@handles(api.FETCH_PAGES)
def fetch_pages(vault: OpenVault, caller: Caller, request: api.FetchPagesRequest) -> FetchedPages:
    plan = planner_of(vault).plan(request.restricted, request.cursor)
    return FetchedPages(pages=tuple(plan.fetched(path) for path in request.paths if path in plan.pages))


@handles(api.PAGES_STATUS)
def pages_status(vault: OpenVault, caller: Caller, request: Request) -> PagesStatus:
    folder, is_enabled = home_folder(vault), vault.policy.pages.enabled
    state = folder.load()
    return PagesStatus(
        enabled=is_enabled,
        folder=str(folder.path),
        pages=len(state.pages),
        lag=abs(vault.ledger.head().position - state.position) if is_enabled else 0,
        synced_at=state.synced_at,
        notices=tuple(state.notices),
    )


@handles(api.RESYNC_PAGES)
def resync_pages(vault: OpenVault, caller: Caller, request: Request) -> SyncReport:
    return sync_home(vault)


@handles(api.KEEP_FILE)
def keep_file(vault: OpenVault, caller: Caller, request: api.KeepFileRequest) -> TakenReply:
    path, workspace = request.path, planner_of(vault).workspace_of(request.path)
    file_format = format_of(PurePosixPath(path))
    if file_format is None:
        raise InvalidInput("path: it is not of a format that memvault reads.")
    known = _source_at(vault, workspace, path) or _source_at(vault, workspace, request.former_path)
    file = StagedFile(
        source_id=known.subject if known else None,
        source_version=known.position if known else None,
        location=_location(path),
        label=f"pages/{path.split('/', 2)[2] if workspace_folder_of(path) else path}",
        format=file_format,
        sha256=request.sha256,
    )
    committing = CommitRequest(workspace=workspace, import_id=new_id(IdKind.IMPORT), files=(file,))
    (result,) = commit(vault, caller, committing).files
    if result.outcome is FileOutcome.FORGOTTEN:
        return TakenReply(notices=("It was forgotten, so it is not read again. Delete the file.",))
    if result.source_id is None:
        raise InvalidInput("the vault changed while it was read")
    taken = Taken(path=path, effect=Effect.IMPORTED, workspace=workspace, id=result.source_id)
    return TakenReply(taken=(taken,) if result.outcome is FileOutcome.COMMITTED else ())


def _location(path: str) -> str:
    """The same in every folder of pages, so that a file that Git copies between them is one source."""
    return f"pages:{quote(path)}"


def _source_at(vault: OpenVault, workspace: str, path: str | None) -> Entry[Source] | None:
    if path is None:
        return None
    place = vault.store.id_for(IdKind.PLACE, vault.store.workspace_id(workspace), "", _location(path))
    return next(vault.ledger.children(Source, place), None)
