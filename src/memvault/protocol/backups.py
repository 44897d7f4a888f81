from pydantic import AwareDatetime

from memvault.domain.contract import Right
from memvault.domain.fields import Line
from memvault.protocol.base import Operation, Reply, Request


class BackupRequest(Request):
    directory: Line
    """An absolute path on the vault's machine."""


class CreateBackupRequest(BackupRequest):
    new: bool = False
    """Start a folder at a path where another was: this is a second drive, and no empty mount point."""
    take_over: bool = False
    """This home takes the place of the one that has been writing to the folder."""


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
    restrictions_reapplied: int = 0
    """Revocations, holds and raised classes that came after the backup."""
    safety_backup: str | None
    notices: tuple[str, ...] = ()


class Place(Reply):
    """A folder that holds this vault's keys: on its own machine, or on the client that pulls into it."""

    id: str
    path: str
    client: str | None = None
    in_reach: bool = False
    in_home: bool = False
    """It would be lost with the vault: it is the daily backup, or serves a pull or a migration."""
    belongs_to: str | None = None
    """The other home that writes to it. This one leaves it alone."""
    newest_at: AwareDatetime | None = None
    purges_behind: int = 0


class PlacesReply(Reply):
    places: tuple[Place, ...]


class RetireRequest(Request):
    place: Line
    """A folder's path or id."""
    confirm: Line
    """The same again."""


CREATE_BACKUP = Operation(
    "backups",
    "POST",
    "/v1/backups/create",
    Right.MANAGE,
    CreateBackupRequest,
    NewBackup,
    "Make and verify a backup",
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
PLACES = Operation(
    "backup_places",
    "GET",
    "/v1/backups/folders",
    Right.MANAGE,
    Request,
    PlacesReply,
    "Where backups are kept",
)
RETIRE = Operation(
    "backup_places",
    "POST",
    "/v1/backups/retire",
    Right.MANAGE,
    RetireRequest,
    Place,
    "Say that a backup folder is destroyed",
)
