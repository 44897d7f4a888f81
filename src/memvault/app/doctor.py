"""Checks of the set-up. Each failure says what to do."""

import shutil
import stat

from memvault.app.damage import damage_warning, look_for_damage
from memvault.app.dispatch import handles
from memvault.app.jobs import describe_stuck
from memvault.app.provider import provider_hold
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.contract import Caller
from memvault.domain.damage import WAY_OUT
from memvault.domain.errors import Unavailable, Unreadable
from memvault.domain.job import JobState
from memvault.domain.limits import MIB
from memvault.domain.reading import Format
from memvault.domain.session import Session
from memvault.protocol.base import Request
from memvault.protocol.upkeep import DOCTOR, Check, DoctorReply
from memvault.store.migrations import FORMAT_VERSION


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
