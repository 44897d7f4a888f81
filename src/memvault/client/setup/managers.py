"""systemd and launchd: starting and stopping a service of this user, and asking how it is."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from shutil import which

from memvault.client.setup.service_files import launch_agent, systemd_unit
from memvault.domain.errors import Unavailable

MANAGER_SECONDS = 60
_LOOK_SECONDS = 0.1

Command = tuple[str, ...]


class Systemd:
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
