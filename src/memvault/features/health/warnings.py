"""What the owner must hear of even with no monitoring. No message holds content, so hooks may get them."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from memvault.core.vault.provider import provider_hold
from memvault.core.vault.timekeeping import clock_doubts
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning
from memvault.domain.job import JobState
from memvault.domain.limits import MIB
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.store.backups.coverage import covered_position, daily_state, last_backup_at, schedule_state
from memvault.store.backups.keeping import left_to_origin
from memvault.store.backups.places import known_folders, pulled_copies
from memvault.store.timekeeping import Activity

STALLED_AFTER = timedelta(minutes=15)
PULL_OVERDUE_AFTER = timedelta(days=3)
BACKUP_GRACE = timedelta(hours=1)


class Topic(StrEnum):
    DAMAGE = "damage"
    LOST_ENTRIES = "lost_entries"
    BACKUP_OVERDUE = "backup_overdue"
    BACKUP_FAILED = "backup_failed"
    PULL_OVERDUE = "pull_overdue"
    LOW_DISK = "low_disk"
    PROVIDER = "provider"
    STALLED_JOBS = "stalled_jobs"
    DEAD_JOBS = "dead_jobs"
    SILENT_CAPTURE = "silent_capture"
    CLOCK = "clock"
    POLICY = "policy"


class Concern(NamedTuple):
    topic: Topic
    message: str


def concerns(vault: OpenVault, starting_session: str | None = None) -> list[Concern]:
    """A session that is starting has just been captured, and must not hide the silence before it."""
    now = vault.clock()
    return [
        *_damage(vault),
        *_lost_entries(vault),
        *_backups(vault, now),
        *_unclaimed_folders(vault),
        *_pulls(vault, now),
        *_disks(vault),
        *_provider(vault),
        *_jobs(vault, now),
        *_capture(vault, now, starting_session),
        *(Concern(Topic.CLOCK, doubt) for doubt in clock_doubts(vault)),
        *_policy(vault),
    ]


def last_pull_at(vault: OpenVault) -> datetime | None:
    return max(filter(None, (entry.record.pulled_at for entry in pulled_copies(vault.store))), default=None)


def free_bytes(vault: OpenVault) -> dict[str, int]:
    """On the vault's disk, and on the fullest that holds a backup folder."""
    free, folders = {"vault": shutil.disk_usage(vault.home.path).free}, []
    for entry in known_folders(vault.store):
        with suppress(OSError):
            folders.append(shutil.disk_usage(entry.record.path).free)
    return free | {"backups": min(folders)} if folders else free


def _backups(vault: OpenVault, now: datetime) -> Iterator[Concern]:
    markers = vault.store.markers
    schedule, made_at = schedule_state(markers), last_backup_at(markers)
    if schedule and schedule.failure:
        yield Concern(
            Topic.BACKUP_FAILED, f"The scheduled backup or its trial restore failed. {schedule.failure}"
        )
    daily = daily_state(markers)
    is_last_try = daily is not None and (made_at is None or made_at <= daily.tried_at)
    if daily and daily.failure and is_last_try and vault.settings.backups.daily:
        yield Concern(Topic.BACKUP_FAILED, f"The daily backup failed. {daily.failure}")
    if not vault.settings.backups.overdue_days:
        return
    if schedule and made_at:
        if now - made_at > 2 * timedelta(hours=schedule.every_hours) + BACKUP_GRACE:
            overdue = f"The last backup is {_span(now - made_at)} old. Is `memvault backup schedule` running?"
            yield Concern(Topic.BACKUP_OVERDUE, overdue)
        return
    activity, covered = Activity(vault.store.database, vault.ledger.calendar()), covered_position(markers)
    since = min(filter(None, (activity.first_at(kind, covered) for kind in (Source, Memory))), default=now)
    if _exceeds(now - since, vault.settings.backups.overdue_days):
        overdue = f"The changes of the last {_span(now - since)} are in no backup."
        yield Concern(Topic.BACKUP_OVERDUE, f"{overdue} Run `memvault backup create DIR`.")


def _unclaimed_folders(vault: OpenVault) -> Iterator[Concern]:
    with suppress(OSError):  # A full disk has its own warning.
        for path in (folder.path for folder in left_to_origin(vault.store)):
            yield Concern(
                Topic.BACKUP_FAILED,
                f"No backup or purge reaches {path}, since this home may be a copy of the one that wrote "
                f"there. If it was moved, or replaces that one, run `memvault backup create {path} "
                f"--take-over`. If it is a copy, run `memvault backup retire {path} --confirm {path}`.",
            )


def _lost_entries(vault: OpenVault) -> Iterator[Concern]:
    if loss := vault.store.acknowledged.loss():
        yield Concern(Topic.LOST_ENTRIES, loss)


def _pulls(vault: OpenVault, now: datetime) -> Iterator[Concern]:
    if (pulled_at := last_pull_at(vault)) and now - pulled_at > PULL_OVERDUE_AFTER:
        overdue = f"The newest copy off the server is {_span(now - pulled_at)} old."
        yield Concern(Topic.PULL_OVERDUE, f"{overdue} Run `memvault backup pull DIR`.")


def _damage(vault: OpenVault) -> Iterator[Concern]:
    if warning := damage_warning(vault):
        yield Concern(Topic.DAMAGE, warning)


def _disks(vault: OpenVault) -> Iterator[Concern]:
    for holding, free in free_bytes(vault).items():
        if free < vault.settings.warnings.free_mib * MIB:
            yield Concern(Topic.LOW_DISK, f"The disk of the {holding} has only {free // MIB:,} MiB free.")


def _provider(vault: OpenVault) -> Iterator[Concern]:
    if vault.provider and (hold := provider_hold(vault)):
        yield Concern(Topic.PROVIDER, f"Work for the provider waits: {hold.cause}.")


def _jobs(vault: OpenVault, now: datetime) -> Iterator[Concern]:
    jobs = vault.store.jobs
    if (since := jobs.unattended_since(vault.ledger.calendar())) and now - since > STALLED_AFTER:
        stalled = f"Jobs have waited for {_span(now - since)} with nothing running them."
        yield Concern(Topic.STALLED_JOBS, f"{stalled} Run `memvault jobs`.")
    if dead := sum(count.jobs for count in jobs.counts() if count.state is JobState.DEAD):
        yield Concern(Topic.DEAD_JOBS, f"Jobs that failed for good: {dead:,}. Run `memvault jobs --retry`.")


def _capture(vault: OpenVault, now: datetime, starting_session: str | None) -> Iterator[Concern]:
    last_at = Activity(vault.store.database, vault.ledger.calendar()).last_at(
        SessionEvent, not_under=starting_session
    )
    if last_at and _exceeds(now - last_at, vault.settings.warnings.silent_days):
        silent = f"No session was captured for {_span(now - last_at)}."
        yield Concern(Topic.SILENT_CAPTURE, f"{silent} If you used an agent, run `memvault doctor` there.")


def _policy(vault: OpenVault) -> Iterator[Concern]:
    if names := vault.overruled_settings():
        overruled = f"The vault's policy overrules the setting {', '.join(names)}."
        yield Concern(Topic.POLICY, f"{overruled} Remove the setting, or apply it with `memvault policy`.")


def _exceeds(span: timedelta, days: float) -> bool:
    return bool(days) and span > timedelta(days=days)


def _span(span: timedelta) -> str:
    if span >= timedelta(days=2):
        return f"{span.days} days"
    hours = span // timedelta(hours=1)
    return f"{hours} hours" if hours >= 2 else f"{span // timedelta(minutes=1)} minutes"
