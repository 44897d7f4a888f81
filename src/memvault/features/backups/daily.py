"""The daily backup in the home, which nobody has to ask for."""

import secrets
import shutil
from contextlib import suppress
from datetime import datetime, timedelta

from memvault.core.vault.vault import OpenVault
from memvault.domain.fields import MIB
from memvault.domain.source import Source
from memvault.errors import MemvaultError, Unavailable, WrongKey
from memvault.features.backups.contents import newest
from memvault.features.backups.coverage import DailyState, daily_state, last_backup_at, note_daily
from memvault.features.backups.keyrings import tell_folders
from memvault.features.backups.places import DAILY, in_home
from memvault.features.backups.writing import vault_bytes, write_backup
from memvault.store.database import explained_storage_errors
from memvault.store.markers import covered_position

EVERY = timedelta(days=1)
RETRY_AFTER = timedelta(hours=1)
DAYS_KEPT = 3
LOOK_SECONDS = 60


def tend_backups(vault: OpenVault) -> float:
    """A server's chore. Returns the seconds to rest."""
    tell_folders(vault.store)
    back_up_if_due(vault)
    return LOOK_SECONDS


def after_operation(vault: OpenVault, *, may_back_up: bool) -> None:
    """A revocation is in the backup folders before it is acknowledged. A server backs up by its chore."""
    with suppress(MemvaultError), explained_storage_errors():
        tell_folders(vault.store)
    if may_back_up and not vault.has_runner:
        back_up_if_due(vault)


def back_up_if_due(vault: OpenVault) -> None:
    """A failure is kept as a warning, and fails nothing else."""
    markers, now = vault.store.markers, vault.clock()
    with suppress(MemvaultError), explained_storage_errors():
        known = daily_state(markers)
        if not vault.settings.backups.daily or not _is_due(vault, known, now):
            return
        state = DailyState(tried_at=now, position=known.position if known else 0)
        note_daily(markers, state)  # First, so that other processes leave it to this one.
        try:
            with explained_storage_errors():
                outcome: dict[str, object] = {"position": _back_up(vault, now)}
        except MemvaultError as error:
            outcome = {"failure": str(error)}
        note_daily(markers, state.model_copy(update=outcome))


def _is_due(vault: OpenVault, known: DailyState | None, now: datetime) -> bool:
    """Not while other backups are made as often. A time that is ahead of the clock puts nothing off."""
    store = vault.store
    if store.ledger.head().position <= max(covered_position(store.markers), known.position if known else 0):
        return False
    first_at = store.activity.first_at(Source, 0)
    if first_at is None or abs(now - first_at) < EVERY:
        return False
    if (made_at := last_backup_at(store.markers)) and made_at <= now < made_at + EVERY:
        return False
    return not known or not known.tried_at <= now < known.tried_at + (RETRY_AFTER if known.failure else EVERY)


def _back_up(vault: OpenVault, now: datetime) -> int:
    folder = in_home(vault.store, DAILY)
    try:
        if folder.has_keys:
            folder.keys()
    except WrongKey:  # Damaged, and the owner cannot choose another. Certificates name it by this name.
        folder.path.rename(vault.home.path / f"replaced-{DAILY}-{secrets.token_hex(4)}")
    needed_bytes = (0 if folder.ids() else vault_bytes(vault.home)) + vault.settings.warnings.free_mib * MIB
    if shutil.disk_usage(vault.home.path).free < needed_bytes:
        raise Unavailable(f"It needs {needed_bytes // MIB:,} MiB free in {vault.home.path}.")
    return write_backup(vault.store, folder.path, now, newest(DAYS_KEPT)).manifest.position
