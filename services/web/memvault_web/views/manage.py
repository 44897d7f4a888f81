"""Managing the vault: its health, its tokens and its backups."""

from fastapi import APIRouter, Response

from memvault.core.sources.api import FIND_SOURCES
from memvault.core.vault.api import PAUSE, PROJECTIONS, PROVIDER, RESYNC, RUN_JOBS, VERIFY
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import TokenRole
from memvault.features.access.api import CREATE_TOKEN, LIST_TOKENS, REVOKE_TOKEN
from memvault.features.backups.api import BACKUP_STANDING, CREATE_BACKUP, LIST_BACKUPS, RESTORE
from memvault.features.health.api import DOCTOR, STATUS
from memvault_web.visit import SignedIn

router = APIRouter(prefix="/manage")
TOKENS_A_PAGE = 50


@router.get("")
def show_health(visit: SignedIn) -> Response:
    return visit.page(
        "manage.html",
        status=visit.call(STATUS),
        checks=visit.call(DOCTOR).checks,
        projections=visit.call(PROJECTIONS).projections,
        provider=visit.call(PROVIDER),
        standings=visit.call(FIND_SOURCES, limit=0).counts,
    )


@router.post("/resync")
def resync(visit: SignedIn) -> Response:
    visit.call(RESYNC, name=visit["name"])
    return visit.done("It is being brought in line with the ledger.", visit.url("/manage"))


@router.post("/retry")
def retry_jobs(visit: SignedIn) -> Response:
    visit.call(RUN_JOBS, retry=True, seconds=0)
    return visit.done("The jobs are due again.", visit.url("/manage"))


@router.post("/provider")
def pause_provider(visit: SignedIn) -> Response:
    paused = visit.call(PAUSE, paused=visit["paused"]).paused
    return visit.done("The provider is paused." if paused else "The provider goes on.", visit.url("/manage"))


@router.post("/verify")
def verify(visit: SignedIn) -> Response:
    return visit.page("verified.html", verified=visit.call(VERIFY))


@router.get("/tokens")
def list_tokens(visit: SignedIn) -> Response:
    tokens = sorted(visit.call(LIST_TOKENS).tokens, key=lambda token: (token.revoked, token.name))
    choices = {"roles": TokenRole, "sensitivities": Sensitivity, "domains": Domain}
    return visit.page("tokens.html", tokens=tokens, per_page=TOKENS_A_PAGE, **choices)


@router.post("/tokens")
def create_token(visit: SignedIn) -> Response:
    is_owner = visit["role"] == "owner"
    token = visit.call(
        CREATE_TOKEN,
        name=visit["name"],
        owner=is_owner,
        role=None if is_owner else visit["role"],
        workspaces=[] if is_owner or visit["role"] == TokenRole.CODING else [visit.workspace],
        max_sensitivity=visit["max_sensitivity"],
        domains=visit.fields.getlist("domain"),
        write=visit["write"],
    )
    return visit.page("new_token.html", token=token)


@router.post("/tokens/revoke")
def revoke_token(visit: SignedIn) -> Response:
    visit.call(REVOKE_TOKEN, name=visit["id"])
    return visit.done("The token is revoked.", visit.url("/manage/tokens"))


@router.get("/backups")
def list_backups(visit: SignedIn) -> Response:
    """Listing a folder checks its every file, so it is done only when asked for."""
    backups = visit["directory"] and visit.call(LIST_BACKUPS, directory=visit["directory"]).backups
    return visit.page("backups.html", standing=visit.call(BACKUP_STANDING), backups=backups)


@router.post("/backups")
def create_backup(visit: SignedIn) -> Response:
    made = visit.call(CREATE_BACKUP, directory=visit["directory"])
    notice = " ".join((f"The backup {made.id} is made and verified.", *made.notices))
    return visit.done(notice, visit.url("/manage/backups", directory=visit["directory"]))


@router.get("/backups/restore")
def offer_restore(visit: SignedIn) -> Response:
    return visit.page("restore.html")


@router.post("/backups/restore")
def restore(visit: SignedIn) -> Response:
    typed = (visit["confirm"] or "-").strip()
    after = visit.url("/manage/backups")  # Made first: the server is about to close the vault.
    visit.call(RESTORE, directory=visit["directory"], id=visit["id"], confirm=typed)
    return visit.done("", after)
