"""The checks of the vault itself: its ledger, its disk, its models and its jobs."""

import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel

from memvault.core.vault.jobs import describe_stuck
from memvault.core.vault.provider import provider_hold
from memvault.core.vault.registry import Examination, HealthCheck, Shown, in_words
from memvault.core.vault.saved_server import SAVED_SERVER_NAME
from memvault.core.vault.settings import CONFIG_NAME, Settings
from memvault.core.vault.timekeeping import clock_doubts
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning, look_for_damage
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.fields import MIB
from memvault.domain.job import JobState
from memvault.domain.reading import Format
from memvault.domain.recovery import WAY_OUT
from memvault.errors import Unavailable, Unreadable
from memvault.store.migrations import FORMAT_VERSION
from memvault.text.decoding import decode
from memvault.text.secrets.finding import mask_secrets

STALLED_AFTER = timedelta(minutes=15)
SECRETS_ARE_PRIVATE = "only their owner can read them"


def _ledger(examination: Examination) -> Iterator[str]:
    vault = examination.vault
    if loss := vault.store.acknowledged.loss():
        yield loss
    elif examination.is_thorough and not vault.ledger.head_is_signed():
        yield "Its end was altered. Run `memvault verify`."


def _damage(examination: Examination) -> Iterator[str]:
    vault = examination.vault
    if examination.is_thorough:
        look_for_damage(vault)
    if warning := damage_warning(vault):
        yield warning
    elif examination.is_thorough and vault.store.database.structural_problems():
        yield f"The database file is damaged. {WAY_OUT}"


def _permissions(examination: Examination) -> Iterator[str]:
    vault, home = examination.vault, examination.vault.settings.home
    paths = (home, vault.home.key_file, vault.home.vault, vault.store.database.path)
    if exposed := [str(path) for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]:
        yield f"Other users can reach {', '.join(exposed)}. Run `chmod -R go-rwx {home}`."


def free_bytes(vault: OpenVault) -> int:
    return shutil.disk_usage(vault.home.path).free


def _disk(examination: Examination) -> Iterator[str]:
    free_mib = free_bytes(examination.vault) // MIB
    if free_mib < examination.vault.settings.warnings.free_mib:
        yield f"The disk of the vault has only {free_mib:,} MiB free."


def _readers(examination: Examination) -> Iterator[str]:
    try:
        examination.vault.sandbox.read(b"A sample.", Format.MARKDOWN)
    except (Unreadable, Unavailable) as cause:
        yield f"A sample could not be read: {cause}."


def _embedder(examination: Examination) -> Iterator[str]:
    vault = examination.vault
    try:
        embedder = vault.embedder.fetch()
        if any(map(vault.is_multilingual, workspace_names(vault))):
            vault.multilingual.fetch()
    except Unavailable as cause:
        yield f"{cause}. Recall is by keyword only. Go online, or set `embedder` to a model's folder."
        return
    if vault.vector_model() not in (None, embedder.version):
        yield "It has changed. `memvault jobs` embeds everything again."


def _provider(examination: Examination) -> Iterator[str]:
    if examination.vault.provider and (hold := provider_hold(examination.vault)):
        yield f"Work for the provider waits: {hold.cause}."


def _provider_in_use(vault: OpenVault) -> str:
    return vault.provider.version if vault.provider else "none; no text leaves this machine"


def _stalled_jobs(examination: Examination) -> Iterator[str]:
    vault, now = examination.vault, examination.vault.clock()
    if (since := vault.store.jobs.unattended_since(vault.ledger.calendar())) and now - since > STALLED_AFTER:
        yield f"Jobs have waited for {in_words(now - since)} with nothing running them. Run `memvault jobs`."


def _failed_jobs(examination: Examination) -> Iterator[str]:
    counts = examination.vault.store.jobs.counts()
    if examination.is_thorough:
        yield from (describe_stuck(c) for c in counts if c.state in (JobState.POSTPONED, JobState.DEAD))
    elif dead := sum(count.jobs for count in counts if count.state is JobState.DEAD):
        yield f"Jobs that failed for good: {dead:,}. Run `memvault jobs --retry`."


def _waiting_jobs(vault: OpenVault) -> str:
    waiting = sum(count.jobs for count in vault.store.jobs.counts() if count.state is JobState.WAITING)
    return f"{waiting} to do; `memvault jobs` runs them" if waiting else "none waiting"


def _policy(examination: Examination) -> Iterator[str]:
    if names := examination.vault.overruled_settings():
        overruled = f"The vault's policy overrules the setting {', '.join(names)}."
        yield f"{overruled} Remove the setting, or apply it with `memvault policy`."


def exposed_secrets(settings: Settings) -> Iterator[str]:
    """A client asks this of its own home too."""
    paths = [settings.home / SAVED_SERVER_NAME, settings.home / "agents.json", *_files_named_in(settings)]
    with suppress(OSError, Unreadable):
        config = decode((settings.home / CONFIG_NAME).read_bytes()).text
        paths += [settings.home / CONFIG_NAME] if mask_secrets(config) != config else []
    if exposed := [str(path) for path in paths if _is_exposed(path)]:
        yield f"Others can read {', '.join(exposed)}. Run `chmod go-rwx` on each."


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


_OF_THE_SETUP = Shown.BY_DOCTOR | Shown.BY_READINESS
_OF_TODAY = Shown.BY_DOCTOR | Shown.AS_WARNING

CHECKS = (
    HealthCheck(
        "ledger",
        _OF_THE_SETUP | _OF_TODAY,
        _ledger,
        lambda vault: f"format {FORMAT_VERSION}, {vault.ledger.head().position} entries",
        topic="lost_entries",
        is_urgent=True,
    ),
    HealthCheck(
        "damage", _OF_TODAY, _damage, lambda _: "every entry and snapshot is sound", "damage", is_urgent=True
    ),
    HealthCheck(
        "permissions", _OF_THE_SETUP, _permissions, lambda vault: f"{vault.settings.home} is private"
    ),
    HealthCheck("disk", _OF_TODAY, _disk, lambda vault: f"{free_bytes(vault) // MIB:,} MiB free", "low_disk"),
    HealthCheck("readers", _OF_THE_SETUP, _readers, lambda _: "the parsing process runs"),
    HealthCheck("embedder", _OF_THE_SETUP, _embedder, lambda vault: vault.embedder.name),
    HealthCheck("provider", _OF_TODAY, _provider, _provider_in_use, topic="provider"),
    HealthCheck("job runner", Shown.AS_WARNING, _stalled_jobs, topic="stalled_jobs"),
    HealthCheck("jobs", _OF_TODAY, _failed_jobs, _waiting_jobs, topic="dead_jobs"),
    HealthCheck("clock", Shown.AS_WARNING, lambda each: clock_doubts(each.vault), topic="clock"),
    HealthCheck("policy", Shown.AS_WARNING, _policy, topic="policy"),
    HealthCheck(
        "secret files",
        Shown.BY_READINESS,
        lambda each: exposed_secrets(each.vault.settings),
        lambda _: SECRETS_ARE_PRIVATE,
    ),
)
