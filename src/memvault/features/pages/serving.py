"""Listing and writing out the pages, for whichever folder asks.

A file that the owner puts among the pages is a source like any imported one. It is never rewritten.
"""

from pathlib import PurePosixPath
from urllib.parse import quote

from memvault.core.sources.api import CommitRequest, FileOutcome, StagedFile
from memvault.core.sources.importing import commit
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.operation import Request
from memvault.domain.reading import format_of
from memvault.domain.source import Source
from memvault.errors import InvalidInput
from memvault.features.pages.api import (
    FETCH_PAGES,
    KEEP_FILE,
    LIST_PAGES,
    PAGES_STATUS,
    RESYNC_PAGES,
    Contents,
    Effect,
    FetchedPages,
    FetchPagesRequest,
    KeepFileRequest,
    ListPagesRequest,
    PageListing,
    PagesStatus,
    SyncReport,
    Taken,
    TakenReply,
)
from memvault.features.pages.home import home_folder, sync_home
from memvault.features.pages.markup import ELSEWHERE_MARKER, workspace_folder_of
from memvault.features.pages.plan import pages_of


@handles(LIST_PAGES)
def list_pages(vault: OpenVault, caller: Caller, request: ListPagesRequest) -> PageListing:
    if not request.for_home and vault.store.markers.get(ELSEWHERE_MARKER) is None:
        vault.store.markers.set(ELSEWHERE_MARKER, b"1")
    public_key = vault.store.signer.public_key
    if request.known and request.known == pages_of(vault).cursor(request.restricted):
        return PageListing(vault=public_key, cursor=request.known)
    edition = pages_of(vault).edition(request.restricted)
    return PageListing(
        vault=public_key,
        cursor=edition.cursor,
        contents=Contents(position=edition.position, withheld=edition.withheld, stamps=edition.stamps),
    )


@handles(FETCH_PAGES)
def fetch_pages(vault: OpenVault, caller: Caller, request: FetchPagesRequest) -> FetchedPages:
    edition = pages_of(vault).edition(request.restricted, request.cursor)
    return FetchedPages(pages=tuple(edition.page(path) for path in request.paths if path in edition.sheets))


@handles(PAGES_STATUS)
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


@handles(RESYNC_PAGES)
def resync_pages(vault: OpenVault, caller: Caller, request: Request) -> SyncReport:
    return sync_home(vault)


@handles(KEEP_FILE)
def keep_file(vault: OpenVault, caller: Caller, request: KeepFileRequest) -> TakenReply:
    path, workspace = request.path, pages_of(vault).workspace_of(request.path)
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
