"""Importing from the browser: its listing, its files, the plan, and the commit's progress."""

import logging
import threading
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from memvault.client.backend import Backend
from memvault.core.sources.api import LIMITS, Provenance
from memvault.core.sources.client.committing import discard_staged
from memvault.core.sources.client.plan import ImportAction, ImportPlan, ImportReport, Phase
from memvault.core.sources.client.uploads import Listing, Upload, UploadCommit
from memvault.core.vault.api import PROVIDER
from memvault.domain.classification import KINDS
from memvault.domain.fields import MIB, checked_input
from memvault.domain.reading import Format
from memvault.errors import InvalidInput, MemvaultError, NotFound, whereabouts
from memvault.features.access.api import WHOAMI
from memvault_web.views.sources import CLASSES
from memvault_web.visit import SignedIn, body_of

router = APIRouter(prefix="/import")

FILES_A_PAGE = 100
IMPORTS_KEPT = 16
LISTING_BYTES_MAX = 32 * MIB

logger = logging.getLogger(__name__)


@dataclass
class Import:
    """One import from a browser, from its listing to its report."""

    upload: Upload
    file_bytes_max: int
    plan: ImportPlan | None = None
    plans_made: int = 0
    progress: tuple[Phase, int, int | None] | None = None
    report: ImportReport | None = None
    problem: str | None = None

    def commit(self, api: Backend, plan: ImportPlan, allow_missing: bool) -> None:
        def advance(phase: Phase, done: int, total: int | None) -> None:
            self.progress = phase, done, total

        try:
            self.report = UploadCommit(api, plan, allow_missing=allow_missing, progress=advance).run()
        except MemvaultError as error:
            self.problem = str(error)
        except Exception as error:
            logger.error("An import failed with %s", whereabouts(error))
            self.problem = "The import met an error that it did not expect. The server's log says where."
        finally:
            self.progress = None


class Imports(dict[str, Import]):
    """The open imports, in memory alone. After a restart the files are chosen again."""

    def add(self, begun: Import) -> None:
        self[begun.upload.id] = begun
        for oldest in list(self)[:-IMPORTS_KEPT]:
            self.pop(oldest, None)


def _begun(visit: SignedIn, import_id: str) -> Import:
    visit.call(WHOAMI)  # What is kept here is not asked of the API, which would check the sign-in.
    imports: Imports = visit.request.app.state.imports
    if import_id not in imports:
        raise NotFound("This import is no longer open. Choose its files again.")
    visit.workspace = imports[import_id].upload.workspace
    return imports[import_id]


Begun = Annotated[Import, Depends(_begun)]


@router.get("")
def offer(visit: SignedIn) -> Response:
    return visit.page("import.html", classes=CLASSES, provider=visit.call(PROVIDER).provider)


@router.post("")
async def begin(visit: SignedIn) -> Response:
    limits = (await run_in_threadpool(visit.call, LIMITS)).limits
    body = await body_of(visit.request, LISTING_BYTES_MAX)

    def take_inventory() -> Upload:
        with checked_input():
            chosen = {name: visit[name] for name in (*KINDS, "extract", "let_in") if visit[name]}
            listing, provenance = Listing.model_validate_json(body), Provenance.model_validate(chosen)
        return Upload(visit.api, visit.workspace, listing, provenance)

    upload = await run_in_threadpool(take_inventory)
    visit.request.app.state.imports.add(Import(upload, max(map(limits.bytes_max, Format))))
    return JSONResponse({"path": f"/import/{upload.id}", "wanted": upload.wanted})


@router.put("/{import_id}/file")
async def receive(visit: SignedIn, begun: Begun) -> Response:
    content = await body_of(visit.request, begun.file_bytes_max)
    await run_in_threadpool(begun.upload.receive, visit.api, visit["name"] or "", content)
    return Response()


@router.post("/{import_id}/plan")
def plan(visit: SignedIn, begun: Begun) -> Response:
    if not (begun.progress or begun.report):
        begun.plan = begun.upload.plan(visit.api, apart=bool(visit["apart"]))
        begun.plans_made += 1
    return visit.done("", visit.url(f"/import/{begun.upload.id}"))


@router.get("/{import_id}")
def show(visit: SignedIn, begun: Begun) -> Response:
    listing = begun.report or _plan_of(begun)
    files = sorted(listing.files, key=lambda file: (file.action is ImportAction.UNCHANGED, not file.writes))
    return visit.page("import_plan.html", begun=begun, listing=listing, files=files, per_page=FILES_A_PAGE)


@router.post("/{import_id}/commit")
def commit(visit: SignedIn, begun: Begun) -> Response:
    planned = _plan_of(begun)
    if visit["plan"] not in (None, str(begun.plans_made)):
        raise InvalidInput("Nothing was imported: the plan has changed since it was shown. Reload the page.")
    if not (begun.progress or begun.report):
        begun.progress, begun.problem = (Phase.COMMITTING, 0, None), None
        arguments = (visit.api, planned, bool(visit["allow_missing"]))
        threading.Thread(target=begun.commit, args=arguments, name="import", daemon=True).start()
    return visit.done("", visit.url(f"/import/{begun.upload.id}"))


@router.post("/{import_id}/discard")
def discard(visit: SignedIn, begun: Begun) -> Response:
    if begun.progress or begun.report:
        raise InvalidInput("This import has been confirmed already.")
    discard_staged(visit.api, _plan_of(begun))
    visit.request.app.state.imports.pop(begun.upload.id, None)
    return visit.done("Nothing was imported.", visit.url("/import"))


def _plan_of(begun: Import) -> ImportPlan:
    if begun.plan is None:
        raise NotFound("This import's files have not all been sent. Choose them again.")
    return begun.plan
