"""Sources: their list, their text with a quote marked, their differences, their classes and their holds."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from memvault.core.forgetting.api import HOLD
from memvault.core.memory.api import INSPECT
from memvault.core.sources.api import (
    CLASSIFY,
    DIFF,
    FIND_SOURCES,
    PICTURE,
    READ_SOURCE,
    SHOW_SOURCE,
    OriginalRequest,
)
from memvault.domain.classification import KINDS, Domain, Reliability, Sensitivity
from memvault.domain.fields import checked_input
from memvault.domain.memory_view import Citation
from memvault_web.visit import SignedIn, Visit

router = APIRouter(prefix="/sources")

SOURCES_A_PAGE = 50
SNAPSHOTS_A_PAGE = 25
BLOCKS_A_PAGE = 200
DIFF_LINES_A_PAGE = 400
CLASSES = {"sensitivity": Sensitivity, "domain": Domain, "reliability": Reliability}


@router.get("")
def list_sources(visit: SignedIn) -> Response:
    listed = visit.call(
        FIND_SOURCES,
        label=visit["label"],
        standing=visit["standing"],
        offset=visit.offset,
        limit=SOURCES_A_PAGE,
    )
    return visit.page("sources.html", listed=listed, per_page=SOURCES_A_PAGE)


@router.get("/{source}")
def show_source(visit: SignedIn, source: str) -> Response:
    shown = visit.call(SHOW_SOURCE, source=source)
    return visit.page("source.html", shown=shown, per_page=SNAPSHOTS_A_PAGE, classes=CLASSES)


@router.get("/{source}/text")
def read_source(visit: SignedIn, source: str) -> Response:
    citations = _citations(visit, source)
    text = visit.call(
        READ_SOURCE,
        source=source,
        snapshot=visit["snapshot"],
        cited=[{"locator": each.locator, "quote": each.quote} for each in citations],
        offset=visit["offset"],
        limit=BLOCKS_A_PAGE,
    )
    return visit.page("source_text.html", text=text, citations=citations, per_page=BLOCKS_A_PAGE)


@router.get("/{source}/picture")
def draw_page(visit: SignedIn, source: str) -> Response:
    quotes = [each.quote for each in _citations(visit, source) if str(each.locator.page) == visit["page"]]
    picture = visit.call(
        PICTURE, source=source, snapshot=visit["snapshot"], page=visit["page"], quotes=quotes
    )
    return Response(picture.png, media_type="image/png")


@router.get("/{source}/original")
def download(visit: SignedIn, source: str) -> Response:
    label = visit.call(READ_SOURCE, source=source, snapshot=visit["snapshot"], limit=1).source.label
    with checked_input():
        request = OriginalRequest(workspace=visit.workspace, source=source, snapshot=visit["snapshot"])
    disposition = f"attachment; filename*=UTF-8''{quote(label.rpartition('/')[2], safe='')}"
    return Response(
        visit.api.original(request),
        media_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )


@router.get("/{source}/diff")
def compare(visit: SignedIn, source: str) -> Response:
    snapshots = {name: visit[name] for name in ("earlier", "snapshot")}
    diff = visit.call(DIFF, source=source, **snapshots, offset=visit.offset, limit=DIFF_LINES_A_PAGE)
    about = visit.call(READ_SOURCE, source=source, snapshot=visit["snapshot"], limit=1)
    return visit.page("diff.html", diff=diff, about=about, per_page=DIFF_LINES_A_PAGE)


@router.post("/{source}/classify")
def classify(visit: SignedIn, source: str) -> Response:
    known = visit.call(SHOW_SOURCE, source=source).source
    if changed := {name: visit[name] for name in KINDS if visit[name] != getattr(known, name)}:
        visit.call(CLASSIFY, pattern=known.id, classes=changed, if_unchanged_since=visit.shown(known.id))
    return visit.done("Saved.", visit.url(f"/sources/{source}"))


@router.post("/{source}/hold")
def hold(visit: SignedIn, source: str) -> Response:
    standing = visit.call(HOLD, source=source, held=not visit["undo"], if_unchanged_since=visit.shown(source))
    notice = "It is on legal hold." if standing.on_hold else "The hold is lifted."
    return visit.done(notice, visit.url(f"/sources/{source}"))


def _citations(visit: Visit, source: str) -> list[Citation]:
    """The address names the memory, so that no quote goes into the browser's history."""
    if visit["memory"] is None:
        return []
    details = visit.call(INSPECT, id=visit["memory"])
    everywhere = [each for version in (details.memory, *details.versions) for each in version.citations]
    own = [each for each in everywhere if each.source_id == source]
    # A passage that stands is cited in each new snapshot at its old place, without a new version.
    return list(dict.fromkeys([each for each in own if each.snapshot == visit["snapshot"]] or own))
