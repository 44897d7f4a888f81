"""Checks of the set-up. Each failure says what to do.

The vault's side of `memvault readiness`.
"""

import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from memvault.core.vault.api import DOCTOR, Check, DoctorReply
from memvault.core.vault.dispatch import handles
from memvault.core.vault.jobs import describe_stuck
from memvault.core.vault.provider import provider_hold
from memvault.core.vault.saved_server import SAVED_SERVER_NAME
from memvault.core.vault.settings import CONFIG_NAME, Settings
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning, look_for_damage
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import Caller
from memvault.domain.damage import WAY_OUT
from memvault.domain.job import JobState
from memvault.domain.limits import MIB
from memvault.domain.operation import Request
from memvault.domain.reading import Format
from memvault.domain.session import Session
from memvault.errors import Unavailable, Unreadable
from memvault.features.health.api import SAFEGUARDS, Safeguards
from memvault.features.health.warnings import last_pull_at
from memvault.store.backups.coverage import KEY_EXPORTED_MARKER
from memvault.store.backups.places import directories
from memvault.store.migrations import FORMAT_VERSION
from memvault.text.decoding import decode
from memvault.text.secrets.finding import mask_secrets


@handles(DOCTOR)
def doctor(vault: OpenVault, caller: Caller, request: Request) -> DoctorReply:
    checks = tuple(
        check(vault)
        for check in (
            _ledger,
            _damage,
            _permissions,
            _disk,
            _readers,
            _embedder,
            _session_model,
            _provider,
            _jobs,
        )
    )
    return DoctorReply(ok=all(check.ok for check in checks), checks=checks)


def _ledger(vault: OpenVault) -> Check:
    if loss := vault.store.acknowledged.loss():
        return Check(name="ledger", ok=False, detail=loss)
    if not vault.ledger.head_is_signed():
        return Check(name="ledger", ok=False, detail="Its end was altered. Run `memvault verify`.")
    entries = vault.ledger.head().position
    return Check(name="ledger", ok=True, detail=f"format {FORMAT_VERSION}, {entries} entries")


def _damage(vault: OpenVault) -> Check:
    look_for_damage(vault)
    warning = damage_warning(vault)
    if not warning and vault.store.database.structural_problems():
        warning = f"The database file is damaged. {WAY_OUT}"
    return Check(name="damage", ok=not warning, detail=warning or "every entry and snapshot is sound")


def _permissions(vault: OpenVault) -> Check:
    settings = vault.settings
    paths = (settings.home, vault.home.key_file, vault.home.vault, vault.store.database.path)
    exposed = [str(path) for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]
    if exposed:
        detail = f"Other users can reach {', '.join(exposed)}. Run `chmod -R go-rwx {settings.home}`."
        return Check(name="permissions", ok=False, detail=detail)
    return Check(name="permissions", ok=True, detail=f"{settings.home} is private")


def _disk(vault: OpenVault) -> Check:
    free_mib = shutil.disk_usage(vault.settings.home).free // MIB
    return Check(
        name="disk", ok=free_mib >= vault.settings.warnings.free_mib, detail=f"{free_mib:,} MiB free"
    )


def _readers(vault: OpenVault) -> Check:
    try:
        vault.sandbox.read(b"A sample.", Format.MARKDOWN)
    except (Unreadable, Unavailable) as cause:
        return Check(name="readers", ok=False, detail=f"A sample could not be read: {cause}.")
    return Check(name="readers", ok=True, detail="the parsing process runs")


def _embedder(vault: OpenVault) -> Check:
    try:
        embedder = vault.embedder.fetch()
        if any(map(vault.is_multilingual, workspace_names(vault))):
            vault.multilingual.fetch()
    except Unavailable as cause:
        detail = f"{cause}. Recall is by keyword only. Go online, or set `embedder` to a model's folder."
        return Check(name="embedder", ok=False, detail=detail)
    if vault.vector_model() not in (None, embedder.version):
        return Check(
            name="embedder", ok=False, detail="It has changed. `memvault jobs` embeds everything again."
        )
    return Check(name="embedder", ok=True, detail=vault.embedder.name)


def _session_model(vault: OpenVault) -> Check:
    """A vault of documents alone has no need of it."""
    if next(vault.ledger.everywhere(Session), None) is None:
        return Check(name="session model", ok=True, detail="no session has been captured yet")
    try:
        vault.session_model.fetch()
    except Unavailable as cause:
        return Check(name="session model", ok=False, detail=f"{cause}. Sessions get no rulings. Go online.")
    return Check(name="session model", ok=True, detail=vault.session_model.name)


def _provider(vault: OpenVault) -> Check:
    if vault.provider is None:
        return Check(name="provider", ok=True, detail="none; no text leaves this machine")
    if hold := provider_hold(vault):
        return Check(name="provider", ok=False, detail=f"{vault.provider.version}: {hold.cause}.")
    return Check(name="provider", ok=True, detail=vault.provider.version)


def _jobs(vault: OpenVault) -> Check:
    counts = vault.store.jobs.counts()
    if stuck := [count for count in counts if count.state in (JobState.POSTPONED, JobState.DEAD)]:
        return Check(name="jobs", ok=False, detail=" ".join(map(describe_stuck, stuck)))
    waiting = sum(count.jobs for count in counts if count.state is JobState.WAITING)
    return Check(
        name="jobs",
        ok=True,
        detail=f"{waiting} to do; `memvault jobs` runs them" if waiting else "none waiting",
    )


CONFIGURATION_CHECKS = (_ledger, _permissions, _readers, _embedder)
"""Those that say how the vault is set up, and not how it fares today."""


@handles(SAFEGUARDS)
def safeguards(vault: OpenVault, caller: Caller, request: Request) -> Safeguards:
    is_stack = vault.settings.workers.broker_url is not None
    # A server's second volume is often on its one disk, so only a client's copy counts there.
    off_disk = (last_pull_at(vault), *(() if is_stack else _on_other_devices(vault)))
    return Safeguards(
        configuration=(*(check(vault) for check in CONFIGURATION_CHECKS), secret_files(vault.settings)),
        is_stack=is_stack,
        off_disk_backup_at=max(filter(None, off_disk), default=None),
        recovery_key_exported=vault.store.markers.get(KEY_EXPORTED_MARKER) is not None,
    )


def secret_files(settings: Settings, name: str = "secret files") -> Check:
    paths = [settings.home / SAVED_SERVER_NAME, settings.home / "agents.json", *_files_named_in(settings)]
    with suppress(OSError, Unreadable):
        config = decode((settings.home / CONFIG_NAME).read_bytes()).text
        paths += [settings.home / CONFIG_NAME] if mask_secrets(config) != config else []
    if exposed := [str(path) for path in paths if _is_exposed(path)]:
        return Check(
            name=name, ok=False, detail=f"Others can read {', '.join(exposed)}. Run `chmod go-rwx` on each."
        )
    return Check(name=name, ok=True, detail="only their owner can read them")


def _files_named_in(settings: BaseModel) -> Iterator[Path]:
    for name, value in settings:
        if isinstance(value, BaseModel):
            yield from _files_named_in(value)
        elif isinstance(value, Path) and name.endswith(("token_file", "password_file", "key_file")):
            yield value


def _is_exposed(path: Path) -> bool:
    try:
        return bool(path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))
    except OSError:
        return False


def _on_other_devices(vault: OpenVault) -> Iterator[datetime | None]:
    device = vault.home.path.stat().st_dev
    for folder in directories(vault.store):
        if folder.has_keys and folder.path.stat().st_dev != device:
            yield folder.newest_at()
