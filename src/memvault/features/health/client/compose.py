"""The safety of a Compose file, as it is written or as `docker compose config` prints it."""

import re
from collections.abc import Callable
from typing import Any

import yaml

from memvault.errors import InvalidInput
from memvault.features.health.api import Check

Service = dict[str, Any]

_DEFAULTED = re.compile(r"\$\{\w+:?-([^}]*)\}")
_SECRET_NAME = re.compile(r"(PASSWORD|PASSPHRASE|SECRET|TOKEN|KEY|AUTH)$", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/@\s]*:[^/@\s]+@")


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
