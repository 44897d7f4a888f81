"""The embedded server, the tunnel, watchers and daily pulls, as systemd user units or LaunchAgents."""

import hashlib
import os
import plistlib
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from shutil import which

from memvault.client.setup.plan import Step, file_steps, program, read_text
from memvault.core.vault.settings import Settings
from memvault.disk import make_private_directory
from memvault.domain.value import Value
from memvault.errors import InvalidInput, Unavailable

RESTART_SECONDS = 10
_MAC_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin:/usr/local/bin"
"""launchd's own lacks Homebrew's folders, where the program of an SSH `ProxyCommand` usually is."""

MANAGER_SECONDS = 60
_LOOK_SECONDS = 0.1

Command = tuple[str, ...]

DEFAULT_PORT = 4310
SERVER = "memvault-server"
_WATCH, _PULL = "memvault-watch-", "memvault-pull-"
_CARRIED = ("MEMVAULT_MODEL_CACHE", "MEMVAULT_EMBEDDER", "MEMVAULT_CLIENT")
_FOR_PROVIDERS = ("PATH", "CODEX_HOME", "CLAUDE_CONFIG_DIR")
"""Without them, a service finds no `codex` or `claude`, nor the `node` or the login that those need."""


@dataclass(frozen=True)
class Service:
    """A background command of this user."""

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


class Systemd:
    """Starts and stops user units, and asks how they are."""

    suffix = ".service"
    render = staticmethod(systemd_unit)
    probe: Command = ("systemctl", "--user", "show-environment")

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"

    def start(self, path: Path) -> None:
        for verb in (["daemon-reload"], ["enable", path.name], ["restart", path.name]):
            _run(("systemctl", "--user", *verb))

    def stop(self, path: Path) -> None:
        _run(("systemctl", "--user", "disable", "--now", path.name))

    def is_running(self, path: Path) -> bool:
        return _output(("systemctl", "--user", "is-active", path.name)) is not None

    def is_loaded(self, path: Path) -> bool:
        return self.is_running(path) or _output(("systemctl", "--user", "is-enabled", path.name)) is not None


class Launchd:
    """Starts and stops LaunchAgents, and asks how they are."""

    suffix = ".plist"
    render = staticmethod(launch_agent)

    def __init__(self) -> None:
        self.folder = Path.home() / "Library" / "LaunchAgents"
        self._domain = f"gui/{os.getuid()}"
        self.probe: Command = ("launchctl", "print", self._domain)

    def start(self, path: Path) -> None:
        if self.is_loaded(path):
            self.stop(path)
        # One that was ever switched off stays so, even after its file is gone, and cannot be loaded.
        _run(("launchctl", "enable", f"{self._domain}/{path.stem}"))
        _run(("launchctl", "bootstrap", self._domain, str(path)))

    def stop(self, path: Path) -> None:
        """`bootout` returns before the job is gone, and until then `bootstrap` fails with an I/O error."""
        _run(("launchctl", "bootout", f"{self._domain}/{path.stem}"))
        deadline = time.monotonic() + MANAGER_SECONDS
        while self.is_loaded(path):
            if time.monotonic() > deadline:
                raise Unavailable(f"launchd has not stopped {path.stem} within {MANAGER_SECONDS} seconds.")
            time.sleep(_LOOK_SECONDS)

    def is_running(self, path: Path) -> bool:
        return "state = running" in (self._state(path) or "")

    def is_loaded(self, path: Path) -> bool:
        return self._state(path) is not None

    def _state(self, path: Path) -> str | None:
        return _output(("launchctl", "print", f"{self._domain}/{path.stem}"))


def manager() -> Systemd | Launchd:
    return Launchd() if sys.platform == "darwin" else Systemd()


def manager_answers() -> bool:
    return _output(manager().probe) is not None


def _run(command: Command) -> str:
    if not which(command[0]):
        raise Unavailable(f"The program {command[0]} was not found.")
    try:
        done = subprocess.run(command, capture_output=True, errors="replace", timeout=MANAGER_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unavailable(f"`{shlex.join(command)}` did not finish.") from None
    if done.returncode:
        raise Unavailable(f"`{shlex.join(command)}` failed: {done.stderr.strip()}")
    return done.stdout


def _output(command: Command) -> str | None:
    try:
        return _run(command)
    except Unavailable:
        return None


class ServiceState(Value):
    """An installed service, and whether it runs."""

    name: str
    path: Path
    running: bool


def server_service(settings: Settings, port: int) -> Service:
    if settings.url:
        raise InvalidInput("The setting `url` points at another server, so there is none to run here.")
    command = (str(program("memvault")), "serve", "--port", str(port))
    return Service(SERVER, "memvault server", command, _environment(settings, *_FOR_PROVIDERS))


def watch_service(settings: Settings, folder: Path, workspace: str) -> Service:
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder.")
    _require_saved_settings(settings)
    watched = str(folder.resolve())
    command = (str(program("memvault")), "import", watched, f"--workspace={workspace}", "--watch", "--yes")
    return Service(watch_name(folder), f"memvault watching {watched}", command, _environment(settings))


def pull_service(settings: Settings, folder: Path) -> Service:
    if not settings.url:
        raise InvalidInput("There is no server to pull from. Run `memvault connect user@server` first.")
    _require_saved_settings(settings)
    command = (str(program("memvault")), "backup", "pull", str(folder.resolve()), "--daily")
    description = f"memvault pulling backups into {folder.resolve()}"
    return Service(pull_name(folder), description, command, _environment(settings))


def watch_name(folder: Path) -> str:
    return _WATCH + _mark(folder)


def pull_name(folder: Path) -> str:
    return _PULL + _mark(folder)


def path_of(name: str) -> Path:
    return manager().folder / f"{name}{manager().suffix}"


def installing(service: Service, *, start: bool = True) -> list[Step]:
    if start and not manager_answers():
        raise Unavailable(
            "No service manager answers for this user. With --no-start only the file is written; "
            "`memvault serve` and `memvault tunnel` run without one."
        )
    path = path_of(service.name)
    steps = file_steps(
        f"Add the service: {shlex.join(service.command)}", path, lambda _: manager().render(service)
    )

    def start_it() -> None:
        make_private_directory(Path(service.environment["MEMVAULT_HOME"]))  # For the log.
        manager().start(path)

    if start and (steps or not manager().is_running(path)):
        steps.append(Step(f"Start {service.name}, now and at every login", start_it))
    return steps


def removing(name: str) -> list[Step]:
    path = path_of(name)
    if not read_text(path):
        return []
    stopping = [Step(f"Stop {name}", partial(manager().stop, path))] if manager().is_loaded(path) else []
    return [*stopping, *file_steps(f"Remove the service {name}", path, lambda _: "")]


def reinstating(name: str, text: str | None) -> list[Step]:
    """Puts back a service that was removed, if there was one."""
    if not text:
        return []
    path = path_of(name)
    starting = [Step(f"Start {name}", partial(manager().start, path))] if manager_answers() else []
    return [*file_steps(f"Put the service {name} back", path, lambda _: text), *starting]


def restarting_watchers() -> list[Step]:
    """A running watcher would keep to the vault that it started with."""
    watchers = (state for state in installed() if state.running and state.name.startswith(_WATCH))
    return [Step(f"Restart {state.name}", partial(manager().start, state.path)) for state in watchers]


def installed() -> list[ServiceState]:
    paths = sorted(manager().folder.glob(f"memvault-*{manager().suffix}"))
    return [ServiceState(name=path.stem, path=path, running=manager().is_running(path)) for path in paths]


def _require_saved_settings(settings: Settings) -> None:
    if os.environ.get("MEMVAULT_URL") or os.environ.get("MEMVAULT_TOKEN"):
        raise InvalidInput(
            "A service does not see this shell's MEMVAULT_URL and MEMVAULT_TOKEN. "
            f"Move them to `url` and `token` in {settings.home / 'config.toml'}."
        )


def _mark(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]


def _environment(settings: Settings, *more: str) -> dict[str, str]:
    carried = {name: os.environ[name] for name in (*_CARRIED, *more) if os.environ.get(name)}
    return {"MEMVAULT_HOME": str(settings.home), **carried}
