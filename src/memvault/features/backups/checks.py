"""The health of the backups: whether they are made, and whether they would outlive this home."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from memvault.core.vault.registry import Examination, HealthCheck, Shown, in_words, is_longer
from memvault.core.vault.vault import OpenVault
from memvault.domain.fields import MIB
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.features.backups.coverage import (
    KEY_EXPORTED_MARKER,
    daily_state,
    last_backup_at,
    schedule_state,
)
from memvault.features.backups.places import directories, known_folders, last_pull_at, left_to_origin
from memvault.features.backups.residence import residence_of
from memvault.store.markers import covered_position

PULL_OVERDUE_AFTER = timedelta(days=3)
BACKUP_GRACE = timedelta(hours=1)


def free_bytes(vault: OpenVault) -> int | None:
    """On the fullest disk that holds a backup folder."""
    free = []
    for entry in known_folders(vault.store):
        with suppress(OSError):
            free.append(shutil.disk_usage(entry.record.path).free)
    return min(free, default=None)


def off_disk_backup_at(vault: OpenVault) -> datetime | None:
    """When the newest copy on another disk was made."""
    store, device = vault.store, vault.home.path.stat().st_dev
    # A server's second volume is often on its one disk, so only a client's copy counts there.
    folders = directories(store) if vault.settings.workers.broker_url is None else []
    elsewhere = (each.newest_at() for each in folders if each.has_keys and each.path.stat().st_dev != device)
    return max(filter(None, (last_pull_at(store), *elsewhere)), default=None)


def is_key_saved(vault: OpenVault) -> bool:
    return vault.store.markers.get(KEY_EXPORTED_MARKER) is not None


def _failed(examination: Examination) -> Iterator[str]:
    vault = examination.vault
    markers = vault.store.markers
    if (schedule := schedule_state(markers)) and schedule.failure:
        yield f"The scheduled backup or its trial restore failed. {schedule.failure}"
    if (daily := daily_state(markers)) and daily.failure and vault.settings.backups.daily:
        made_at = last_backup_at(markers)
        if made_at is None or made_at <= daily.tried_at:
            yield f"The daily backup failed. {daily.failure}"


def _overdue(examination: Examination) -> Iterator[str]:
    vault, now = examination.vault, examination.vault.clock()
    markers = vault.store.markers
    if not vault.settings.backups.overdue_days:
        return
    if (schedule := schedule_state(markers)) and (made_at := last_backup_at(markers)):
        if now - made_at > 2 * timedelta(hours=schedule.every_hours) + BACKUP_GRACE:
            yield f"The last backup is {in_words(now - made_at)} old. Is `memvault backup schedule` running?"
        return
    activity, covered = (
        vault.store.activity,
        covered_position(markers),
    )
    since = min(filter(None, (activity.first_at(kind, covered) for kind in (Source, Memory))), default=now)
    if is_longer(now - since, vault.settings.backups.overdue_days):
        overdue = f"The changes of the last {in_words(now - since)} are in no backup."
        yield f"{overdue} Run `memvault backup create DIR`."


def _unclaimed_folders(examination: Examination) -> Iterator[str]:
    with suppress(OSError):  # A full disk has its own warning.
        for path in (folder.path for folder in left_to_origin(examination.vault.store)):
            yield (
                f"No backup or purge reaches {path}, since this home may be a copy of the one that wrote "
                f"there. If it was moved, or replaces that one, run `memvault backup create {path} "
                f"--take-over`. If it is a copy, run `memvault backup retire {path} --confirm {path}`."
            )


def _pull_overdue(examination: Examination) -> Iterator[str]:
    pulled_at, now = last_pull_at(examination.vault.store), examination.vault.clock()
    if pulled_at and now - pulled_at > PULL_OVERDUE_AFTER:
        overdue = f"The newest copy off the server is {in_words(now - pulled_at)} old."
        yield f"{overdue} Run `memvault backup pull DIR`."


def _low_disk(examination: Examination) -> Iterator[str]:
    free = free_bytes(examination.vault)
    if free is not None and free < examination.vault.settings.warnings.free_mib * MIB:
        yield f"The disk of the backups has only {free // MIB:,} MiB free."


def _left_to_do(examination: Examination) -> Iterator[str]:
    store = examination.vault.store
    if store.activity.first_at(Source, 0) is None:
        return
    has_places = known_folders(store) or last_pull_at(store)
    with suppress(OSError):
        if has_places and (origin := residence_of(store).origin):
            yield (
                f"This home counts as a copy of the one at {origin.path}, and leaves its backups alone. "
                "To take its place, run `memvault backup create DIR --take-over`."
            )
    if not has_places:
        yield "No backup would outlive this home. Run `memvault backup create DIR`, with DIR on another disk."
    if not is_key_saved(examination.vault):
        yield "The recovery key is not saved, and no backup holds it. Run `memvault key export FILE`."


CHECKS = (
    HealthCheck("last backup", Shown.AS_WARNING, _failed, topic="backup_failed", is_urgent=True),
    HealthCheck("backup age", Shown.AS_WARNING, _overdue, topic="backup_overdue", is_urgent=True),
    HealthCheck(
        "backup folders", Shown.AS_WARNING, _unclaimed_folders, topic="backup_failed", is_urgent=True
    ),
    HealthCheck("pulled copy", Shown.AS_WARNING, _pull_overdue, topic="pull_overdue", is_urgent=True),
    HealthCheck("backup disk", Shown.AS_WARNING, _low_disk, topic="low_disk"),
    HealthCheck("copies elsewhere", Shown.AS_REMINDER, _left_to_do),
)
