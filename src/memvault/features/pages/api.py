"""The operations by which a folder lists and fetches pages, and hands in its edits."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field

from memvault.domain.contract import Right
from memvault.domain.fields import WELL_FORMED, Line, Name, Sha256
from memvault.domain.operation import Operation, Reply, Request

FETCH_PAGES_MAX = 25


def _within_the_folder(path: str) -> str:
    if "\0" in path or any(not part or part.startswith(".") for part in path.split("/")):
        raise ValueError("must be a path within the pages' folder")
    return path


PagePath = Annotated[Line, AfterValidator(_within_the_folder)]


class PagesRequest(Request):
    """A request about the pages, with or without restricted memory."""

    restricted: bool = False
    """Whether restricted memory is included."""


class ListPagesRequest(PagesRequest):
    """A request for the list of pages, unless it is still the known one."""

    known: Name | None = None
    """The `cursor` of the listing that the folder holds."""
    for_home: bool = False
    """The vault remembers that other folders exist, and a purge's certificate says so."""


class Contents(Reply):
    """Which pages there are, at one ledger position."""

    position: int
    withheld: str
    """Changes when something was purged or became restricted, of which no copy may then stay."""
    stamps: dict[PagePath, str]
    """For each page, a value that changes when it may have."""


class PageListing(Reply):
    """Whose pages they are, and what they are if that has changed."""

    vault: str
    """Its public key."""
    cursor: str
    contents: Contents | None = None
    """Absent if `known` is still the cursor."""


class FetchPagesRequest(PagesRequest):
    """A request for the text of some pages."""

    paths: tuple[PagePath, ...] = Field(max_length=FETCH_PAGES_MAX)
    cursor: Name | None = None
    """Of the listing. Without it, a busy vault would plan its pages anew for each request."""


class Page(Reply):
    """One page's text."""

    path: PagePath
    stamp: str
    text: str
    marks: tuple[str, ...]
    """Keyed hashes of the lines around its memories, by which a line of the owner's is told from them."""


class FetchedPages(Reply):
    """Those of the pages asked for that still exist."""

    pages: tuple[Page, ...]


class EditPageRequest(PagesRequest):
    """A page as the owner has edited it."""

    path: PagePath
    page: Name
    """The id in its front matter, which outlasts a renaming."""
    text: Annotated[str, WELL_FORMED]
    marks: tuple[str, ...] = ()
    """Of every version of this page that the folder has held."""


class Effect(StrEnum):
    """What the vault made of a change in a folder."""

    CORRECTED = "corrected"
    NOTED = "noted"
    TO_REVIEW = "to_review"
    IMPORTED = "imported"


class Taken(Reply):
    """What became of one edit, or of one file of the owner's."""

    path: str
    effect: Effect
    workspace: str
    id: str
    """Of the memory, or of the file's source."""


class TakenReply(Reply):
    """What became of the changes in one file."""

    taken: tuple[Taken, ...] = ()
    notices: tuple[str, ...] = ()
    holds_purged: bool = False
    """No copy of the page may be kept."""


class KeepFileRequest(Request):
    """A file that the owner has put among the pages."""

    path: PagePath
    sha256: Sha256
    """Of the bytes, which are staged."""
    former_path: PagePath | None = None


class SyncReport(Reply):
    """What one sync of a folder did."""

    folder: str
    pages: int = 0
    written: int = 0
    removed: int = 0
    remaining: int = 0
    """Files that are not yet in step."""
    is_cleared: bool = True
    """False while a page may still show something that was purged."""
    taken: tuple[Taken, ...] = ()
    notices: tuple[str, ...] = ()


class PagesStatus(Reply):
    """How the home's pages stand."""

    enabled: bool
    folder: str
    pages: int
    lag: int
    """Ledger entries since the folder was last wholly in step."""
    synced_at: AwareDatetime | None
    notices: tuple[str, ...]
    """What the last sync could not do."""


_SERVING, _EDITING = "features.pages.serving", "features.pages.editing"

PAGES_STATUS = Operation(
    _SERVING, "GET", "/v1/pages", Right.MANAGE, Request, PagesStatus, "How far the home's pages are behind"
)
RESYNC_PAGES = Operation(
    _SERVING, "POST", "/v1/pages/resync", Right.MANAGE, Request, SyncReport, "Bring the home's pages in step"
)
LIST_PAGES = Operation(
    _SERVING, "POST", "/v1/pages/list", Right.MANAGE, ListPagesRequest, PageListing, "Which pages there are"
)
FETCH_PAGES = Operation(
    _SERVING, "POST", "/v1/pages/fetch", Right.MANAGE, FetchPagesRequest, FetchedPages, "The text of pages"
)
EDIT_PAGE = Operation(
    _EDITING, "POST", "/v1/pages/edit", Right.MANAGE, EditPageRequest, TakenReply, "Take a page's edits"
)
KEEP_FILE = Operation(
    _SERVING,
    "POST",
    "/v1/pages/keep-file",
    Right.MANAGE,
    KeepFileRequest,
    TakenReply,
    "Keep a file that the owner put among the pages",
)
