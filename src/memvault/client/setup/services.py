"""The embedded server, the tunnel, watchers and daily pulls, as services of this user."""

import hashlib
import os
import shlex
from functools import partial
from pathlib import Path

from memvault.app.settings import Settings
from memvault.client.setup.managers import manager, manager_answers
from memvault.client.setup.plan import Step, file_steps, program, read_text
from memvault.client.setup.service_files import Service
from memvault.domain.errors import InvalidInput, Unavailable
from memvault.domain.value import Value
from memvault.store.files import make_private_directory

DEFAULT_PORT = 4310
SERVER = "memvault-server"
_WATCH, _PULL = "memvault-watch-", "memvault-pull-"
_CARRIED = ("MEMVAULT_MODEL_CACHE", "MEMVAULT_EMBEDDER", "MEMVAULT_CLIENT")
_FOR_PROVIDERS = ("PATH", "CODEX_HOME", "CLAUDE_CONFIG_DIR")
"""Without them, a service finds no `codex` or `claude`, nor the `node` or the login that those need."""


class ServiceState(Value):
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
