"""The requests, replies and operations of backups, pulls, restores and mending."""

from pydantic import AwareDatetime, Field, NonNegativeInt

from memvault.core.vault.api import Damage
from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name, Position, Sha256
from memvault.domain.operation import Operation, Reply, Request

OBJECTS_MAX = 500


class BackupRequest(Request):
    """Names a backup folder."""

    directory: Line
    """An absolute path on the vault's machine."""


class CreateBackupRequest(BackupRequest):
    """Asks for a backup into that folder."""

    new: bool = False
    """Start a folder at a path where another was: this is a second drive, and no empty mount point."""
    take_over: bool = False
    """This home takes the place of the one that has been writing to the folder."""


class BackupInfo(Reply):
    """One backup, with whatever is wrong with it."""

    id: str
    created_at: AwareDatetime | None = None
    entries: int = 0
    problem: str | None = None


class NewBackup(BackupInfo):
    """A backup that was just made or pulled."""

    files_copied: int
    pruned: int
    notices: tuple[str, ...] = ()


class BackupsReply(Reply):
    """A folder's backups, oldest first."""

    backups: tuple[BackupInfo, ...]


class Restored(Reply):
    """What a restore did."""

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
    """Every folder that holds this vault's keys."""

    places: tuple[Place, ...]


class RetireRequest(Request):
    """Says that a folder is destroyed."""

    place: Line
    """A folder's path or id."""
    confirm: Line
    """The same again."""


CREATE_BACKUP = Operation(
    "features.backups.create",
    "POST",
    "/v1/backups/create",
    Right.MANAGE,
    CreateBackupRequest,
    NewBackup,
    "Make and verify a backup",
    outdates_clients=True,
)
LIST_BACKUPS = Operation(
    "features.backups.create",
    "POST",
    "/v1/backups/list",
    Right.MANAGE,
    BackupRequest,
    BackupsReply,
    "List and verify a folder's backups",
    outdates_clients=True,
)
PLACES = Operation(
    "features.backups.listing",
    "GET",
    "/v1/backups/folders",
    Right.MANAGE,
    Request,
    PlacesReply,
    "Where backups are kept",
)
RETIRE = Operation(
    "features.backups.listing",
    "POST",
    "/v1/backups/retire",
    Right.MANAGE,
    RetireRequest,
    Place,
    "Say that a backup folder is destroyed",
)


class CopyRequest(Request):
    """Names a pulled copy."""

    client: Name
    path: Line
    """On the client."""


class BeginPullRequest(CopyRequest):
    """Asks for a backup to copy."""

    holds: dict[Position, Sha256] = Field(default_factory=dict, max_length=1_000)
    """Where each backup in the copy ends: the chain's hash, by position."""


class Offer(Reply):
    """A new backup's manifest and keyring, from which the client tells what it lacks."""

    manifest: bytes
    keyring: bytes
    """Sealed under the recovery key."""
    keyring_sha256: Sha256
    standing: bytes | None = None
    """What outlives a restore besides purges, sealed likewise."""
    standing_sha256: Sha256 | None = None
    purged: tuple[str, ...]
    """Snapshots whose files the copy may drop."""
    notices: tuple[str, ...] = ()


class ObjectsRequest(Request):
    """Asks for some of that backup's files."""

    names: tuple[Sha256, ...] = Field(min_length=1, max_length=OBJECTS_MAX)
    offset: NonNegativeInt = 0
    """Into the first."""


class Objects(Reply):
    """Those files, sealed as they are stored."""

    contents: tuple[bytes, ...]
    """Of as many as fit in one reply, in order."""
    last_is_cut: bool


class FinishPullRequest(CopyRequest):
    """Says where the backup ends that the copy now holds."""

    position: Position
    chain_hash: Sha256


class Finished(Reply):
    """The end of a pull."""

    purges_since: int
    """Those that came during the pull. The copy learns of them at the next."""


BEGIN_PULL = Operation(
    "features.backups.create",
    "POST",
    "/v1/backups/pull",
    Right.MANAGE,
    BeginPullRequest,
    Offer,
    "Make a backup for a client to copy",
)
PULL_OBJECTS = Operation(
    "features.backups.create",
    "POST",
    "/v1/backups/pull/objects",
    Right.MANAGE,
    ObjectsRequest,
    Objects,
    "That backup's sealed files",
)
FINISH_PULL = Operation(
    "features.backups.create",
    "POST",
    "/v1/backups/pull/finish",
    Right.MANAGE,
    FinishPullRequest,
    Finished,
    "Say that the copy is whole and verified",
)


class RestoreRequest(BackupRequest):
    """Asks a server to restore one backup of that folder."""

    id: Name
    confirm: Name
    """The id again."""


class RestoreAttempt(Reply):
    """A restore that a server was asked for. With neither `restored` nor `problem`, it is under way."""

    id: str
    asked_at: AwareDatetime
    restored: Restored | None = None
    problem: str | None = None


class BackupStanding(Reply):
    """The vault's backup folders, and its last restore."""

    folders: tuple[str, ...]
    """Those that the vault has been backed up to."""
    last_restore: RestoreAttempt | None = None


RESTORE = Operation(
    "features.backups.restore",
    "POST",
    "/v1/backups/restore",
    Right.MANAGE,
    RestoreRequest,
    RestoreAttempt,
    "Have the server restore a backup",
)
BACKUP_STANDING = Operation(
    "features.backups.restore",
    "GET",
    "/v1/backups",
    Right.MANAGE,
    Request,
    BackupStanding,
    "Backup folders, and the last restore",
)


class MendRequest(Request):
    """Asks for damage to be mended, or given up."""

    directory: Line | None = None
    """A backup folder on the vault's machine. Without one, every folder that the vault knows."""
    give_up: Name | None = None
    """The code of an earlier reply. What that listed is given up, if it still cannot be mended."""


class MendReply(Reply):
    """What was mended, and what was not."""

    ok: bool
    """Whether no damage stands any more."""
    entries: int
    keys: int
    files: int
    jobs: int
    """Those that could not be read, and were dropped."""
    reindexed: bool
    """Whether SQLite's own indexes had to be made again."""
    unmended: tuple[Damage, ...]
    """What no backup within reach holds."""
    withheld: tuple[str, ...]
    """The ids that this costs. An id with a kind after it loses only that record."""
    give_up: str | None
    """The code that gives up exactly these."""
    given_up: bool
    notices: tuple[str, ...] = ()


MEND = Operation(
    "features.backups.mend",
    "POST",
    "/v1/mend",
    Right.MANAGE,
    MendRequest,
    MendReply,
    "Mend damage from backups",
)
