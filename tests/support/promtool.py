import fcntl
import shutil
import subprocess
from pathlib import Path

from platformdirs import user_cache_path

from tests.support.needs import lacking


def promtool():
    """The one on the PATH, or else Debian's, unpacked and not installed: installing would start a server."""
    if found := shutil.which("promtool"):
        return Path(found)
    folder = user_cache_path("memvault-tests", ensure_exists=True) / "promtool"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel test workers share the folder.
        if not (folder / "promtool").exists():
            _unpack(folder)
    return folder / "promtool"


def _unpack(folder):
    if not shutil.which("apt-get"):
        lacking("promtool")
    scratch = folder / "unpacking"
    scratch.mkdir(parents=True, exist_ok=True)
    for package in ("promtool", "prometheus"):  # Debian 13 gave it a package of its own.
        if subprocess.run(["apt-get", "download", package], cwd=scratch, capture_output=True).returncode == 0:
            subprocess.run(["dpkg-deb", "--extract", next(scratch.glob("*.deb")), scratch], check=True)
            (scratch / "usr/bin/promtool").rename(folder / "promtool")
            shutil.rmtree(scratch)
            return
    lacking("promtool, or Debian's package lists (`apt-get update`)")
