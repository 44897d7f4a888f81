"""Real programs on a real FUSE mount."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from memvault import Vault
from memvault.client.mount import mounting
from memvault.client.mount.fuse import binding
from memvault.client.mount.places import known_mounts
from memvault.core.vault.settings import load_settings
from memvault.errors import Unavailable
from tests.support.folders import REPOSITORY
from tests.support.needs import lacking
from tests.support.servers import eventually, free_port, running_server

pytestmark = pytest.mark.usefixtures("loaded_models", "fuse")

VIM = shutil.which("vim.tiny") or shutil.which("vim")


@pytest.fixture
def fuse(home):
    try:
        binding()
    except Unavailable as cause:
        lacking(f"FUSE: {cause}")
    if sys.platform == "linux" and not os.access("/dev/fuse", os.R_OK | os.W_OK):
        lacking("access to /dev/fuse")
    yield
    for _, record in known_mounts(home):
        mounting.unmount(load_settings(home), str(record.path))


def run(script, folder):
    done = subprocess.run(["bash", "-euc", script], cwd=folder, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def on_disk(folder):
    paths = (path for path in folder.rglob("*") if path.name != "profile.md")
    return {f"/{p.relative_to(folder)}": None if p.is_dir() else p.read_bytes() for p in paths}


def stored(vault):
    entries = (each for each in vault.list_files(recursive=True).entries if not each.read_only)
    return {each.path: None if each.is_folder else vault.read_file(each.path).content for each in entries}


def test_tools_work_through_an_outage_and_a_kill_and_nothing_is_lost(cli, tmp_path, home, monkeypatch):
    if VIM is None:
        lacking("vim")
    port, mount, plain = free_port(), tmp_path / "shop", tmp_path / "plain"
    plain.mkdir()

    def on_both(script):
        assert run(script, mount) == run(script, plain)
        assert on_disk(mount) == on_disk(plain)

    with running_server(tmp_path / "server", port) as server:
        monkeypatch.setenv("MEMVAULT_URL", server.url)
        monkeypatch.setenv("MEMVAULT_TOKEN", server.token)
        cli("mount", "shop")
        on_both(f"""
            cp -r {REPOSITORY}/examples/notes/. .
            mkdir -p "odd/-rf \\$(é) 東京*" empty && : >odd/nothing && printf '\\0\\377\\1' >odd/raw.bin
            printf '#!/bin/sh\\necho ran\\n' >odd/run && chmod +x odd/run && odd/run
            touch -d 2020-02-02 odd/nothing && find . -type f ! -newermt 2021-01-01""")
        assert next(mounting.mounts(home, drain=True)).is_delivered
        with Vault(workspace="shop") as elsewhere:
            elsewhere.write_file("/remote.md", "From another machine.")
        (plain / "remote.md").write_text("From another machine.")
        assert eventually((mount / "remote.md").exists)
        assert on_disk(mount) == on_disk(plain)

    on_both(f"""
        sed -i s/Fridays/Thursdays/ ops/deploy.md
        for way in no yes; do
          {VIM} -Nu NONE -i NONE -es -c "set swapfile writebackup backupskip= backupcopy=$way" \\
            -c 'normal GoThe pager is with the canary.' -c wq ops/on-call.md
        done
        mv ops operations && mv team/retours.md . && rm -r meetings && cp -r decisions copied
        echo More. >>remote.md && truncate -s 2 odd/raw.bin
        find . -name '*.md' ! -name profile.md | sort""")
    with pytest.raises(OSError, match="not connected"), (mount / "open.txt").open("w") as unclosed:  # noqa: PT012
        unclosed.write("Synced, and never closed.")
        unclosed.flush()
        os.fsync(unclosed.fileno())
        os.kill(next(mounting.mounts(home)).pid, signal.SIGKILL)
        eventually(lambda: next(mounting.mounts(home)).pid is None)
        mount.stat()
    (plain / "open.txt").write_text("Synced, and never closed.")
    assert not any(b"canary" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert "Waiting: " in cli("unmount", "shop", expect=1).stdout
    assert not mount.exists()

    with running_server(tmp_path / "server", port), Vault(workspace="shop") as vault:
        cli("mount", "shop")
        on_both("echo Last. >last.md")
        assert mounting.unmount(load_settings(), "shop").is_delivered
        assert stored(vault) == on_disk(plain)
        assert vault.stat_file("/odd/run").executable
        for edited in ("operations/deploy.md", "operations/on-call.md"):
            assert len(vault.show_source(edited).snapshots) == 2
        assert vault.show_source("meetings/2026-09-14-planning.md").source.state == "missing"
        assert "Thursdays" in vault.recall("when are deploys frozen").results[0].text
        assert vault.verify().ok
    assert not list(mounting.mounts(home))


def test_what_cannot_be_done_gets_its_errno_or_a_clear_error(cli, vault, tmp_path):
    mount = tmp_path / "default"
    assert "is not empty" in cli("mount", "default", "--path", tmp_path, expect=2).stderr
    cli("mount", "default", "--agent")
    (mount / "a").mkdir()
    (mount / "a/b").touch()
    for number, act in (
        (errno.EACCES, lambda: (mount / "profile.md").write_text("Mine.")),
        (errno.EACCES, (mount / "profile.md").unlink),
        (errno.EPERM, lambda: (mount / "out").symlink_to("/etc")),
        (errno.EXDEV, lambda: (mount / "a/b").rename(mount / "../outside")),
        (errno.ENOTEMPTY, (mount / "a").rmdir),
        (errno.ENAMETOOLONG, (mount / ("é" * 128)).touch),
        (errno.EINVAL, (mount / "line\nbreak").touch),
        (errno.EINVAL, (mount / "latin-\udce9").touch),
        (errno.EFBIG, lambda: os.truncate(mount / "a/b", 2**40)),
    ):
        with pytest.raises(OSError) as raised:  # noqa: PT011
            act()
        assert raised.value.errno == number
    (mount / "guarded.md").write_text("---\nsensitivity: high\n---\nText.")
    with (mount / "a/b").open(), pytest.raises(Unavailable, match="stays mounted"):
        mounting.unmount(load_settings(), None)
    assert "/guarded.md: refused" in (mount / "SYNC-ERRORS.txt").read_text()
    assert [each.path for each in mounting.unmount(load_settings(), None).refused] == ["/guarded.md"]
    assert stored(vault) == {"/a": None, "/a/b": b""}


def test_the_example_searches_by_meaning_and_leaves_the_ordinary_grep_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shown = run(str(REPOSITORY / "examples/mount/run.sh"), tmp_path)
    assert "\nops/deploy.md:12:Deploys are frozen on Thursdays" in shown
    assert "\njournal.md:1:The spare key" in shown
    assert "team/" not in shown
    assert "ordinary grep:\n1\nThe spare key\n" in shown
    assert '("journal.md, line 1") [mem_' in shown
    assert shown.endswith("Every change is in the vault.\n")
