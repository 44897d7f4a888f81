"""Restoring a backup: the new vault is built and verified beside the old one, then swapped in.

A server that is asked to restore checks the backup at once, and restores it when it has closed the vault.
"""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memvault.core.search.index import rebuild
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import announce_restoration
from memvault.core.vault.opening import open_vault, upgrade
from memvault.core.vault.settings import Settings
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import verify
from memvault.disk import replace_file
from memvault.domain.contract import LOCAL_OWNER, Caller
from memvault.domain.fields import MIB
from memvault.domain.forgetting import Purge
from memvault.domain.operation import Request
from memvault.domain.policy import HeldPolicy
from memvault.domain.recovery import WAY_OUT, BackupFolder
from memvault.errors import Damaged, InvalidInput, MemvaultError, Unavailable, WrongKey
from memvault.features.backups.api import (
    BACKUP_STANDING,
    RESTORE,
    BackupStanding,
    RestoreAttempt,
    Restored,
    RestoreRequest,
)
from memvault.features.backups.contents import BackupManifest, FolderKeys, newest
from memvault.features.backups.create import backup_directory
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.keyrings import keys_of, tell, tell_folders
from memvault.features.backups.places import (
    IN_HOME,
    as_found,
    directories,
    is_kept,
    known_copy,
    known_folders,
    remember_copy,
    remember_folder,
)
from memvault.features.backups.reapplying import bar_again, reapply, restrict_again, tighten_policy
from memvault.features.backups.residence import Residence, residence_after_restore, residence_of, settle
from memvault.features.backups.writing import unpack, vault_bytes, write_backup
from memvault.store.database import explained_storage_errors
from memvault.store.home import Home
from memvault.store.rows import kinds_after
from memvault.store.sealing import load_key
from memvault.store.store import Store


class _Reapplied(NamedTuple):
    purges: int
    restrictions: int


def restore(
    settings: Settings, directory: Path, backup_id: str, confirm: str, key_file: Path | None
) -> Restored:
    if confirm != backup_id:
        raise InvalidInput("confirm: give the backup's id again, to replace the vault with it.")
    home, directory = Home(settings.home), directory.resolve()
    with explained_storage_errors(), home.alone():
        aside_before = home.set_aside()
        with _live_store(settings) as live:
            folder = open_folder(settings, directory, key_file, live)
            keys, manifest = folder.keys(), folder.manifest(backup_id)
            folder.check(manifest, keys.purged)
            folder.require_standing()
            same = live if live and folder.belongs_to(live.recovery_key) else None
            keeper = same if same and is_kept(same, folder) else None
            if keeper:  # It may know of purges that the folder was out of reach for.
                tell(keeper, folder)
            # A fork's purges outlive its restore, and so must still not reach its origin's folders.
            stays_a_fork = same and residence_of(same).origin and any(same.ledger.everywhere(Purge))
            residence = _residence(home, same if stays_a_fork else keeper, keys, manifest)
            later = [*_later_elsewhere(home, folder, keys), *_known_to(same, residence)]
            reapplied = _build(settings, home.restoring, folder, manifest, later)
            safety_backup = _safety_backup(keeper, folder) if keeper else None
            is_empty = not home.vault.exists() or (live is not None and _is_empty(live))
        _set_foreign_folders_aside(home, folder, residence)
        settle(home, residence)
        home.swap_in_restored(discard_old=is_empty or safety_backup is not None)
        with _live_store(settings) as restored:
            if restored:
                _claim_folders(restored, folder)
    kept = [path for path in home.set_aside() if path not in aside_before]
    return Restored(
        id=backup_id,
        entries=manifest.position,
        purges_reapplied=reapplied.purges,
        restrictions_reapplied=reapplied.restrictions,
        safety_backup=safety_backup,
        notices=tuple(_notices(kept, residence, folder, manifest)),
    )


def prove_restore(settings: Settings, scratch: Home, folder: BackupDirectory, backup_id: str) -> None:
    """Restores and verifies a backup in scratch space. Only the search index is not built."""
    home, manifest = Home(settings.home), folder.manifest(backup_id)
    needed_bytes = vault_bytes(home) + settings.warnings.free_mib * MIB
    if shutil.disk_usage(home.path).free < needed_bytes:  # A trial must not fill the vault's own disk.
        raise Unavailable(f"A trial restore needs {needed_bytes // MIB:,} MiB free in {home.path}.")
    with _unpacked(settings, scratch, folder, manifest) as (vault, keys):
        _bring_up_to_date(vault, manifest, [keys])


def open_folder(
    settings: Settings, directory: Path, key_file: Path | None, live: Store | None = None
) -> BackupDirectory:
    if key_file is None and not Home(settings.home).key_file.exists():
        raise WrongKey("This home has no key. Give the recovery key with --key-file.")
    if key_file is None and live:
        return BackupDirectory(directory, live.recovery_key)
    key = load_key(key_file or Home(settings.home).key_file, settings.passphrase_text)
    return BackupDirectory.opened_with(directory, key)


@contextmanager
def _live_store(settings: Settings) -> Iterator[Store | None]:
    """`None` when there is no vault, or none that opens."""
    live, home = None, Home(settings.home)
    with ExitStack() as opened:
        if home.vault.exists():
            with suppress(MemvaultError), explained_storage_errors():
                store = opened.enter_context(closing(Store(home, settings.passphrase_text)))
                upgrade(store)
                live = store
        yield live


def _is_empty(store: Store) -> bool:
    return kinds_after(store, 0) <= {HeldPolicy.entry_kind}


def _residence(home: Home, keeper: Store | None, keys: FolderKeys, manifest: BackupManifest) -> Residence:
    if keeper is None:
        return residence_after_restore(home, keys.keeper, manifest.position)
    own = residence_of(keeper)
    return own.model_copy(update={"restores": own.restores + 1})


def _later_elsewhere(home: Home, folder: BackupDirectory, keys: FolderKeys) -> list[FolderKeys]:
    """What the same home told its other folders after it last wrote to this one, oldest first."""
    if (keeper := keys.keeper) is None:
        return []
    homes = (home.path, Path(keeper.home.address.path))
    later = {}
    for path in (*map(Path, keys.folders), *(each / name for each in homes for name in IN_HOME)):
        with suppress(MemvaultError, OSError):
            other = folder.at(path).keys()
            if other.keeper and other.keeper.home.id == keeper.home.id:
                later[other.keeper.progress] = other
    return [later[progress] for progress in sorted(later) if progress > keeper.progress]


def _known_to(replaced: Store | None, residence: Residence) -> Iterator[FolderKeys]:
    """What was purged in a fork was purged for it alone, and must not reach its origin's backups."""
    if replaced:
        with suppress(Damaged):
            keys, _ = keys_of(replaced)
            is_same_home = residence_of(replaced).id == residence.id
            yield keys if is_same_home else keys.model_copy(update={"keeper": None})


def _build(
    settings: Settings,
    scratch: Home,
    folder: BackupDirectory,
    manifest: BackupManifest,
    later: list[FolderKeys],
) -> _Reapplied:
    with _unpacked(settings, scratch, folder, manifest) as (vault, keys):
        reapplied = _bring_up_to_date(vault, manifest, [keys, *later])
        rebuild(vault, LOCAL_OWNER, Request())
        return reapplied


@contextmanager
def _unpacked(
    settings: Settings, scratch: Home, folder: BackupDirectory, manifest: BackupManifest
) -> Iterator[tuple[OpenVault, FolderKeys]]:
    shutil.rmtree(scratch.path, ignore_errors=True)
    try:
        with folder.locked():
            keys = folder.keys()
            unpack(folder, manifest, keys, scratch, settings.passphrase_text)
        with closing(open_vault(settings.model_copy(update={"home": scratch.path}))) as vault:
            yield vault, keys
    except BaseException:
        shutil.rmtree(scratch.path, ignore_errors=True)
        raise


def _bring_up_to_date(vault: OpenVault, manifest: BackupManifest, known: list[FolderKeys]) -> _Reapplied:
    with vault.ledger.writing("restoration", manifest.id) as write:
        announce_restoration(vault, write, manifest.id, manifest.position)
    purges = reapply(vault, known)
    restrictions = restrict_again(vault, (each for keys in known for each in keys.restrictions))
    for keys in known:
        bar_again(vault, keys.revocations)
        if keys.policy:
            tighten_policy(vault, keys.policy)
        _remember_places(vault.store, keys)
    for damage in () if manifest.damage else verify(vault, LOCAL_OWNER, Request()).damage:
        raise Damaged(
            f"The backup is not restored, since it does not verify: {damage.what}: {damage.problem}"
        )
    return _Reapplied(purges, restrictions)


def _remember_places(store: Store, keys: FolderKeys) -> None:
    for folder in keys.records or (BackupFolder(path=path) for path in keys.folders):
        remember_folder(store, folder)
    for entry in known_folders(store) if keys.keeper else ():
        if entry.record.identity is None and entry.record not in keys.records:  # It has been given one since.
            remember_folder(store, entry.record.but(retired=True))
    for copy in keys.copies:
        if known_copy(store, copy.client, copy.path) is None:
            remember_copy(store, copy.but(knows_through=0))  # Its position was one in another history.


def _safety_backup(live: Store, folder: BackupDirectory) -> str | None:
    """It prunes nothing, least of all the backup that is being restored."""
    with suppress(Damaged), explained_storage_errors():
        written = write_backup(live, folder.path, live.ledger.now(), newest(None))
        return None if written.manifest.damage else written.manifest.id
    return None


def _set_foreign_folders_aside(home: Home, source: BackupDirectory, residence: Residence) -> None:
    """The home's own folders go with the vault that wrote them, unless the restored one continues it."""
    for folder in (source.at(home.path.resolve() / name) for name in IN_HOME):
        if folder.has_keys and folder.path != source.path:
            with suppress(WrongKey):
                keeper = folder.keys().keeper
                if keeper is None or keeper.home.id == residence.id or not keeper.home.origin:
                    continue
            folder.path.rename(home.path / f"replaced-{folder.path.name}-{secrets.token_hex(4)}")


def _claim_folders(store: Store, source: BackupDirectory) -> None:
    """They learn where their keeper is now, and so a second restore is known for a fork."""
    tell(store, source)
    tell_folders(store)
    if not is_kept(store, source):  # It may be a copy that was carried here, and it holds keys.
        remember_folder(store, as_found(source))


def _notices(
    kept: list[Path], residence: Residence, folder: BackupDirectory, manifest: BackupManifest
) -> Iterator[str]:
    for path in kept:
        yield f"What was here could not be backed up, and is kept in {path}."
    if manifest.damage:
        yield f"The vault was damaged when this backup was made, and is so again. {WAY_OUT}"
    if residence.origin:
        yield (
            f"This is a copy of the home at {residence.origin.path}, and leaves that one's backups alone. "
            f"To take its place, run `memvault backup create {folder.path} --take-over`."
        )


@handles(RESTORE)
def request_restore(vault: OpenVault, caller: Caller, request: RestoreRequest) -> RestoreAttempt:
    if request.confirm != request.id:
        raise InvalidInput("confirm: give the backup's id again, to replace the vault with it.")
    folder = BackupDirectory(backup_directory(request), vault.store.recovery_key)
    folder.check(folder.manifest(request.id), folder.keys().purged)
    if (restore_later := server_of(vault).restore_later) is None:
        raise Unavailable("No server can close this vault. Run `memvault backup restore` on its machine.")
    attempt = RestoreAttempt(id=request.id, asked_at=vault.clock())
    _record(vault.settings, attempt)
    restore_later(request)
    return attempt


@handles(BACKUP_STANDING)
def backup_standing(vault: OpenVault, caller: Caller, request: Request) -> BackupStanding:
    folders = tuple(str(folder.path) for folder in reversed(directories(vault.store)))
    return BackupStanding(folders=folders, last_restore=_recorded(vault.settings))


def carry_out(settings: Settings, request: RestoreRequest) -> None:
    """Call with the vault closed. A failure leaves the vault as it was, and is kept for the owner to read."""
    try:
        restored = restore(settings, backup_directory(request), request.id, request.confirm, None)
    except MemvaultError as error:
        _conclude(settings, problem=str(error))
    else:
        _conclude(settings, restored=restored)


def note_interruption(settings: Settings) -> None:
    """Call as a server starts."""
    _conclude(settings, problem="The server stopped meanwhile. The vault is either the old one or the new.")


def _conclude(settings: Settings, **outcome: object) -> None:
    attempt = _recorded(settings)
    if attempt and not (attempt.restored or attempt.problem):
        _record(settings, attempt.model_copy(update=outcome))


def _record(settings: Settings, attempt: RestoreAttempt) -> None:
    replace_file(_path(settings), attempt.model_dump_json().encode())


def _recorded(settings: Settings) -> RestoreAttempt | None:
    path = _path(settings)
    return RestoreAttempt.model_validate_json(path.read_bytes()) if path.exists() else None


def _path(settings: Settings) -> Path:
    return settings.home / "last-restore.json"


@dataclass
class RestoringServer:
    """The server that has this vault open, if there is one."""

    restore_later: Callable[[RestoreRequest], None] | None = None
    """It must close the vault to restore it."""


@per_vault
def server_of(vault: OpenVault) -> RestoringServer:
    return RestoringServer()
