"""A background command, written as a systemd user unit or as a LaunchAgent."""

import plistlib
from dataclasses import dataclass

from memvault.domain.errors import InvalidInput

RESTART_SECONDS = 10
_MAC_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin:/usr/local/bin"
"""launchd's own lacks Homebrew's folders, where the program of an SSH `ProxyCommand` usually is."""


@dataclass(frozen=True)
class Service:
    name: str
    description: str
    command: tuple[str, ...]
    environment: dict[str, str]
    always: bool = False
    """It is started again even after a clean exit."""

    def __post_init__(self) -> None:
        for word in (self.description, *self.command, *self.environment.values()):
            if not word.isprintable():
                raise InvalidInput(f"{word!r} holds a character that a service file cannot. Rename it.")


def systemd_unit(service: Service) -> str:
    # systemd refuses quotes and backslashes in a program's own path, but not in an argument.
    command = " ".join(_quoted(word).replace("$", "$$") for word in ("/usr/bin/env", *service.command))
    lines = [
        "[Unit]",
        # The full stop keeps a closing backslash from joining the next line to this one.
        f"Description={service.description.replace('%', '%%')}.",
        "",
        "[Service]",
        f"ExecStart={command}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in service.environment.items()),
        f"Restart={'always' if service.always else 'on-failure'}",
        f"RestartSec={RESTART_SECONDS}",
        "UMask=0077",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"


def launch_agent(service: Service) -> str:
    job = {
        "Label": service.name,
        "ServiceDescription": service.description,
        "ProgramArguments": service.command,
        "EnvironmentVariables": {"PATH": _MAC_PATH} | service.environment,
        "RunAtLoad": True,
        "KeepAlive": service.always or {"SuccessfulExit": False},
        "ThrottleInterval": RESTART_SECONDS,
        "Umask": 0o077,
        "StandardErrorPath": f"{service.environment['MEMVAULT_HOME']}/{service.name}.log",
    }
    return plistlib.dumps(job).decode()


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
