from pydantic import AwareDatetime

from memvault.domain.contract import Right
from memvault.domain.fields import Line
from memvault.protocol.base import Operation, Reply, Request


class BackupRequest(Request):
    directory: Line
    """An absolute path on the vault's machine."""


class BackupInfo(Reply):
    id: str
    created_at: AwareDatetime | None = None
    entries: int = 0
    problem: str | None = None


class NewBackup(BackupInfo):
    files_copied: int
    pruned: int
    notices: tuple[str, ...] = ()


class BackupsReply(Reply):
    backups: tuple[BackupInfo, ...]


class Restored(Reply):
    id: str
    entries: int
    purges_reapplied: int
    safety_backup: str | None
    notices: tuple[str, ...] = ()


CREATE_BACKUP = Operation(
    "backups", "POST", "/v1/backups", Right.MANAGE, BackupRequest, NewBackup, "Make and verify a backup"
)
LIST_BACKUPS = Operation(
    "backups",
    "POST",
    "/v1/backups/list",
    Right.MANAGE,
    BackupRequest,
    BackupsReply,
    "List and verify a folder's backups",
)
