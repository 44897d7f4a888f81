"""The three levels of readiness. Each holds only if those below it do.

`readiness.json` keeps the last live run, and the owner's approval of it. It names no path, address or text.
"""

from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import AwareDatetime, ValidationError

from memvault.client.backend import saved_server_at
from memvault.client.library import Vault
from memvault.client.tunnel import Stack
from memvault.core.vault.settings import Settings
from memvault.disk import replace_file
from memvault.domain.clock import Clock, system_clock
from memvault.domain.fields import Line, checked_input
from memvault.domain.operation import Request
from memvault.domain.value import Value
from memvault.errors import Forbidden, InvalidInput, MemvaultError, Unreadable
from memvault.features.health.api import SAFEGUARDS, Check, Level, ReadinessReport
from memvault.features.health.checks import SECRETS_ARE_PRIVATE, exposed_secrets
from memvault.features.health.client.compose import compose_checks
from memvault.features.health.client.smoke import SMOKE_WORKSPACE, smoke_run
from memvault.store.database import explained_storage_errors
from memvault.text.decoding import decode
from memvault.transport.http import LOOPBACK_HOSTS

RUN_FILE = "readiness.json"
LIFETIME = timedelta(hours=24)

OFF_DISK_AGE_MAX = timedelta(hours=48)


class Approval(Value):
    """The owner's word that a vault is fit for production."""

    scope: Line
    """What is approved, in the owner's words."""
    reference: Line
    """Where the decision is written down."""
    approved_at: AwareDatetime


class LiveRun(Value):
    """What the last live run found. It counts for a day."""

    vault: str
    """Its public key."""
    version: str
    made_at: AwareDatetime
    passed: dict[str, bool]
    approval: Approval | None = None
    """Kept inside the evidence, so that it comes after it and ends with it."""

    def objection(self, vault: str, version: str, now: datetime) -> str | None:
        if self.vault != vault:
            return "The last live run was of another vault."
        if self.version != version:
            return f"The last live run was of version {self.version}."
        if not self.made_at <= now < self.made_at + LIFETIME:
            return "The last live run has expired."
        failed = [step for step, passed in self.passed.items() if not passed]
        return f"The last live run failed at: {', '.join(failed)}." if failed else None


def _last_run(home: Path) -> LiveRun | None:
    """Damaged evidence is none."""
    try:
        return LiveRun.model_validate_json((home / RUN_FILE).read_bytes())
    except (OSError, ValidationError):
        return None


def _save(home: Path, evidence: LiveRun) -> None:
    with explained_storage_errors():
        replace_file(home / RUN_FILE, evidence.model_dump_json(indent=2).encode())


class Readiness:
    """Judges one vault, local or remote, at each level."""

    def __init__(self, vault: Vault, compose: Path | None = None, clock: Clock = system_clock) -> None:
        self._vault, self._compose, self._clock = vault, compose, clock
        self._home = vault.settings.home

    def contract(self) -> ReadinessReport:
        return _report(self._contract)

    def runtime(self, backup_folder: Path | None = None) -> ReadinessReport:
        """Makes the live run, and keeps its evidence in place of any earlier run and approval."""
        contract = self._contract
        backend = self._vault.backend
        throwaway = Vault(self._home, workspace=SMOKE_WORKSPACE, url=backend.url, backend=backend)
        steps = tuple(smoke_run(throwaway, backup_folder))
        vault, version = self._identity
        passed = {step.name: step.ok for step in steps}
        _save(self._home, LiveRun(vault=vault, version=version, made_at=self._clock(), passed=passed))
        return _report(contract, steps)

    def production(self) -> ReadinessReport:
        evidence = _last_run(self._home)
        live_run = self._live_run(evidence)
        approval = evidence.approval if evidence and live_run.ok else None
        return _report(self._contract, (live_run,), (*self._safeguards(), _approved(approval)))

    def approve(self, scope: str, reference: str) -> ReadinessReport:
        """Refused while anything else is amiss: an approval must not stand ready for a state nobody saw."""
        with checked_input():
            approval = Approval(scope=scope.strip(), reference=reference.strip(), approved_at=self._clock())
        evidence = _last_run(self._home)
        checks = (*self._contract, self._live_run(evidence), *self._safeguards())
        if (amiss := [check for check in checks if not check.ok]) or evidence is None:
            raise Forbidden(f"Not approved. {' '.join(f'{each.name}: {each.detail}' for each in amiss)}")
        _save(self._home, evidence.model_copy(update={"approval": approval}))
        return self.production()

    @cached_property
    def _contract(self) -> tuple[Check, ...]:
        settings, found = self._vault.settings, self._vault.backend.call(SAFEGUARDS, Request())
        own = (_own_secrets(settings), _transport(settings.url)) if settings.url else ()
        return (*found.configuration, *own, *self._compose_checks(is_stack=found.is_stack))

    @cached_property
    def _identity(self) -> tuple[str, str]:
        return self._vault.checkpoint().public_key, self._vault.status().version

    def _compose_checks(self, *, is_stack: bool) -> list[Check]:
        if self._compose:
            return compose_checks(_read(self._compose))
        if not is_stack:
            return []
        server = saved_server_at(self._home, self._vault.settings.url)
        if server is None:
            return [Check(name="compose", ok=False, detail="Name the stack's Compose file with --compose.")]
        try:
            return compose_checks(Stack(server.ssh).compose_configuration())
        except MemvaultError as error:
            return [Check(name="compose", ok=False, detail=str(error))]

    def _live_run(self, evidence: LiveRun | None) -> Check:
        objection = evidence.objection(*self._identity, self._clock()) if evidence else "None was made."
        if evidence is None or objection:
            return Check(name="live run", ok=False, detail=f"{objection} Run `memvault readiness runtime`.")
        return Check(
            name="live run", ok=True, detail=f"passed; good until {_when(evidence.made_at + LIFETIME)}"
        )

    def _safeguards(self) -> tuple[Check, ...]:
        found, warnings = self._vault.backend.call(SAFEGUARDS, Request()), self._vault.status().warnings
        saved = "exported" if found.recovery_key_exported else "Save it: `memvault key export FILE`."
        return (
            self._off_disk(found.off_disk_backup_at),
            Check(name="recovery key", ok=found.recovery_key_exported, detail=saved),
            Check(name="warnings", ok=not warnings, detail=" ".join(warnings) or "none"),
        )

    def _off_disk(self, made_at: datetime | None) -> Check:
        if made_at and self._clock() - made_at <= OFF_DISK_AGE_MAX:
            return Check(name="off-disk backup", ok=True, detail=f"made {_when(made_at)}")
        remedy = "Run `memvault backup pull DIR`." if self._vault.backend.url else "Back up to another drive."
        return Check(
            name="off-disk backup", ok=False, detail=f"There is none from the last 48 hours. {remedy}"
        )


def _report(*checks: tuple[Check, ...]) -> ReadinessReport:
    by_level = dict(zip(Level, checks, strict=False))
    return ReadinessReport(
        level=list(by_level)[-1], ok=all(each.ok for level in checks for each in level), checks=by_level
    )


def _own_secrets(settings: Settings) -> Check:
    exposed = " ".join(exposed_secrets(settings))
    return Check(name="client's secrets", ok=not exposed, detail=exposed or SECRETS_ARE_PRIVATE)


def _transport(url: str) -> Check:
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme == "https" or parts.hostname in LOOPBACK_HOSTS:
        return Check(name="transport", ok=True, detail="loopback or TLS")
    return Check(
        name="transport", ok=False, detail="The token crosses the network in clear. Use `memvault connect`."
    )


def _approved(approval: Approval | None) -> Check:
    if approval is None:
        how = "Add --scope, --reference and --acknowledge-rollback."
        return Check(name="approval", ok=False, detail=f"The owner has not approved this live run. {how}")
    detail = f"{approval.scope} ({approval.reference}), {_when(approval.approved_at)}; rollback acknowledged"
    return Check(name="approval", ok=True, detail=detail)


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes()).text
    except OSError as error:
        raise InvalidInput(f"compose: {path} cannot be read: {error.strerror}.") from None
    except Unreadable:
        raise InvalidInput(f"compose: {path} is not text.") from None


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
