"""Restoring through a server, which closes the vault for it and then serves again."""

from pydantic import AwareDatetime

from memvault.domain.contract import Right
from memvault.domain.fields import Name
from memvault.protocol.backups import BackupRequest, Restored
from memvault.protocol.base import Operation, Reply, Request


class RestoreRequest(BackupRequest):
    id: Name
    confirm: Name
    """The id again."""


class RestoreAttempt(Reply):
    """With neither `restored` nor `problem`, it is under way."""

    id: str
    asked_at: AwareDatetime
    restored: Restored | None = None
    problem: str | None = None


class BackupStanding(Reply):
    folders: tuple[str, ...]
    """Those that the vault has been backed up to."""
    last_restore: RestoreAttempt | None = None


RESTORE = Operation(
    "restore_requests",
    "POST",
    "/v1/backups/restore",
    Right.MANAGE,
    RestoreRequest,
    RestoreAttempt,
    "Have the server restore a backup",
)
BACKUP_STANDING = Operation(
    "restore_requests",
    "GET",
    "/v1/backups",
    Right.MANAGE,
    Request,
    BackupStanding,
    "Backup folders, and the last restore",
)
