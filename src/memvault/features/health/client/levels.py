"""The three levels. Each holds only if those below it do.

`readiness.json`: the last live run, and the owner's approval of it. It names no path, address or text.

The safety of a Compose file, as it is written or as `docker compose config` prints it.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from pydantic import AwareDatetime, ValidationError

from memvault.client.backend import saved_server_at
from memvault.client.library import Vault
from memvault.client.tunnel import Stack
from memvault.core.vault.api import Check
from memvault.core.vault.settings import Settings
from memvault.disk import replace_file
from memvault.domain.clock import Clock, system_clock
from memvault.domain.fields import Line, checked_input
from memvault.domain.operation import Request
from memvault.domain.value import Value
from memvault.errors import Forbidden, InvalidInput, MemvaultError, Unreadable
from memvault.features.health.api import SAFEGUARDS
from memvault.features.health.checks import SECRETS_ARE_PRIVATE, exposed_secrets
from memvault.features.health.client.smoke import SMOKE_WORKSPACE, smoke_run
from memvault.store.database import explained_storage_errors
from memvault.text.decoding import decode
from memvault.transport.http import LOOPBACK_HOSTS

EVIDENCE_NAME = "readiness.json"
LIFETIME = timedelta(hours=24)

Service = dict[str, Any]

_DEFAULTED = re.compile(r"\$\{\w+:?-([^}]*)\}")
_SECRET_NAME = re.compile(r"(PASSWORD|PASSPHRASE|SECRET|TOKEN|KEY|AUTH)$", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/@\s]*:[^/@\s]+@")

OFF_DISK_AGE_MAX = timedelta(hours=48)


class Approval(Value):
    scope: Line
    """What is approved, in the owner's words."""
    reference: Line
    """Where the decision is written down."""
    approved_at: AwareDatetime


class Evidence(Value):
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


def load_evidence(home: Path) -> Evidence | None:
    """Damaged evidence is none."""
    try:
        return Evidence.model_validate_json((home / EVIDENCE_NAME).read_bytes())
    except (OSError, ValidationError):
        return None


def save_evidence(home: Path, evidence: Evidence) -> None:
    with explained_storage_errors():
        replace_file(home / EVIDENCE_NAME, evidence.model_dump_json(indent=2).encode())


def compose_checks(text: str) -> list[Check]:
    document = _parsed(_DEFAULTED.sub(r"\1", text))
    try:
        services: dict[str, Service] = document["services"]
        breaches = {
            name: [str(service) for service, settings in services.items() if not holds(settings)]
            for name, (holds, _) in _RULES.items()
        }
    except (TypeError, KeyError, AttributeError):
        services = {}
    if not services:
        raise InvalidInput("compose: this is not a Compose file with services.")
    return [
        Check(name=name, ok=not broken, detail=f"Not so in {', '.join(broken)}: {rule}." if broken else rule)
        for (name, broken), (_, rule) in zip(breaches.items(), _RULES.values(), strict=True)
    ]


def _parsed(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:  # Its own wording quotes the line, which may hold a secret.
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidInput(f"compose: this is not valid YAML{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        raise InvalidInput("compose: this is not valid YAML.") from None


def _is_on_loopback(service: Service) -> bool:
    addresses = (
        port.get("host_ip") if isinstance(port, dict) else str(port).partition(":")[0]
        for port in service.get("ports", ())
    )
    return service.get("network_mode") != "host" and all(each == "127.0.0.1" for each in addresses)


def _is_unprivileged(service: Service) -> bool:
    return (
        str(service.get("user", "root")).partition(":")[0] not in ("root", "0")
        and "ALL" in service.get("cap_drop", ())
        and not (service.get("privileged") or service.get("cap_add") or service.get("pid") == "host")
        and "docker.sock" not in str(service.get("volumes"))
    )


def _is_read_only_if_ours(service: Service) -> bool:
    return service.get("read_only") is True or "memvault" not in str(service.get("command"))


def _is_pinned(service: Service) -> bool:
    image = str(service.get("image", ""))
    return image.startswith("${") or image.rpartition("/")[2].partition(":")[2] not in ("", "latest")


def _is_supervised(service: Service) -> bool:
    health = service.get("healthcheck", {})
    return (
        bool(health) and not health.get("disable") and service.get("restart") in ("always", "unless-stopped")
    )


def _is_bounded(service: Service) -> bool:
    return bool(service.get("mem_limit") and service.get("logging", {}).get("options", {}).get("max-size"))


def _has_no_secret_values(service: Service) -> bool:
    variables = service.get("environment", {})
    pairs = (
        variables.items() if isinstance(variables, dict) else (each.partition("=")[::2] for each in variables)
    )
    return not any(_SECRET_NAME.search(name) or _PASSWORD_IN_URL.search(str(value)) for name, value in pairs)


_RULES: dict[str, tuple[Callable[[Service], bool], str]] = {
    "compose ports": (_is_on_loopback, "ports are on 127.0.0.1 only"),
    "compose privileges": (_is_unprivileged, "no root, no capabilities, no reach into the host"),
    "compose roots": (_is_read_only_if_ours, "memvault's containers are read-only"),
    "compose images": (_is_pinned, "images are pinned"),
    "compose health": (_is_supervised, "each has a health check and a restart policy"),
    "compose limits": (_is_bounded, "memory and logs are bounded"),
    "compose secrets": (_has_no_secret_values, "no secret is an environment value"),
}


class Level(StrEnum):
    CONTRACT = "contract"
    RUNTIME = "runtime"
    PRODUCTION = "production"


class Verdict(Value):
    level: Level
    ok: bool
    checks: dict[Level, tuple[Check, ...]]


class Readiness:
    def __init__(self, vault: Vault, compose: Path | None = None, clock: Clock = system_clock) -> None:
        self._vault, self._compose, self._clock = vault, compose, clock
        self._home = vault.settings.home

    def contract(self) -> Verdict:
        return _verdict(self._contract)

    def runtime(self, backup_folder: Path | None = None) -> Verdict:
        """Makes the live run, and keeps its evidence in place of any earlier run and approval."""
        contract = self._contract
        backend = self._vault.backend
        throwaway = Vault(self._home, workspace=SMOKE_WORKSPACE, url=backend.url, backend=backend)
        steps = tuple(smoke_run(throwaway, backup_folder))
        vault, version = self._identity
        passed = {step.name: step.ok for step in steps}
        save_evidence(
            self._home, Evidence(vault=vault, version=version, made_at=self._clock(), passed=passed)
        )
        return _verdict(contract, steps)

    def production(self) -> Verdict:
        evidence = load_evidence(self._home)
        live_run = self._live_run(evidence)
        approval = evidence.approval if evidence and live_run.ok else None
        return _verdict(self._contract, (live_run,), (*self._safeguards(), _approved(approval)))

    def approve(self, scope: str, reference: str) -> Verdict:
        """Refused while anything else is amiss: an approval must not stand ready for a state nobody saw."""
        with checked_input():
            approval = Approval(scope=scope.strip(), reference=reference.strip(), approved_at=self._clock())
        evidence = load_evidence(self._home)
        checks = (*self._contract, self._live_run(evidence), *self._safeguards())
        if (amiss := [check for check in checks if not check.ok]) or evidence is None:
            raise Forbidden(f"Not approved. {' '.join(f'{each.name}: {each.detail}' for each in amiss)}")
        save_evidence(self._home, evidence.model_copy(update={"approval": approval}))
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

    def _live_run(self, evidence: Evidence | None) -> Check:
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


def _verdict(*checks: tuple[Check, ...]) -> Verdict:
    by_level = dict(zip(Level, checks, strict=False))
    return Verdict(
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
