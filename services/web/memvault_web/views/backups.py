from fastapi import APIRouter, Response

from memvault.features.backups.api import BACKUP_STANDING, CREATE_BACKUP, LIST_BACKUPS, RESTORE
from memvault_web.visit import SignedIn

router = APIRouter(prefix="/manage/backups")


@router.get("")
def list_backups(visit: SignedIn) -> Response:
    """Listing a folder checks its every file, so it is done only when asked for."""
    backups = visit["directory"] and visit.call(LIST_BACKUPS, directory=visit["directory"]).backups
    return visit.page("backups.html", standing=visit.call(BACKUP_STANDING), backups=backups)


@router.post("")
def create_backup(visit: SignedIn) -> Response:
    made = visit.call(CREATE_BACKUP, directory=visit["directory"])
    notice = " ".join((f"The backup {made.id} is made and verified.", *made.notices))
    return visit.done(notice, visit.url("/manage/backups", directory=visit["directory"]))


@router.get("/restore")
def offer_restore(visit: SignedIn) -> Response:
    return visit.page("restore.html")


@router.post("/restore")
def restore(visit: SignedIn) -> Response:
    typed = (visit["confirm"] or "-").strip()
    after = visit.url("/manage/backups")  # Made first: the server is about to close the vault.
    visit.call(RESTORE, directory=visit["directory"], id=visit["id"], confirm=typed)
    return visit.done("", after)
