import fcntl
import shutil
import subprocess
from pathlib import Path

from platformdirs import user_cache_path

from tests.support.needs import lacking


def npm_package(name, version):
    """The folder that it is installed in, once for all runs."""
    folder = user_cache_path("memvault-tests", ensure_exists=True) / f"{name.rpartition('/')[2]}-{version}"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel test workers share the folder.
        if not (folder / "installed").exists():
            _install(f"{name}@{version}", folder)
            (folder / "installed").touch()
    return folder


def _install(package, folder):
    if not shutil.which("npm"):
        lacking(f"npm, to install {package}")
    command = ["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", package]
    installed = subprocess.run(command, capture_output=True, text=True)
    if installed.returncode:
        lacking(f"{package}: {installed.stderr}")
