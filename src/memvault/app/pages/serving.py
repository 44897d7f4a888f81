"""Listing and writing out the pages, for whichever folder asks."""

from memvault.app.dispatch import handles
from memvault.app.pages.home import home_folder, sync_home
from memvault.app.pages.projection import pages_of
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.projections.pages import ELSEWHERE_MARKER
from memvault.protocol.base import Request
from memvault.protocol.pages import (
    FETCH_PAGES,
    LIST_PAGES,
    PAGES_STATUS,
    RESYNC_PAGES,
    Contents,
    FetchedPages,
    FetchPagesRequest,
    ListPagesRequest,
    PageListing,
    PagesStatus,
    SyncReport,
)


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
