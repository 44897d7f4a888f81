"""What lies between a vault and the disk whose power is cut: nothing, or gocryptfs as in the stack."""

import ctypes
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

from tests.pressure.faults.forks import PR_SET_PDEATHSIG, Fork, enter_own_mounts, libc, unmount
from tests.pressure.faults.power import Disk

PASSPHRASE = ("-extpass", "echo canary")


class Bare:
    def __init__(self, operation):
        self.operation, self.disk = operation, operation.disk

    def before(self):
        return Disk.read(self.operation.before)

    def lay(self, disk=None):
        """Puts this on the disk, in place of what was there."""
        self.operation.empty_disk()
        if disk:
            disk.write(self.disk)

    def run(self, work):
        return work()


class Gocryptfs:
    """As deploy/bootstrap makes it."""

    OPTIONS = ("-deterministic-names",)

    def __init__(self, operation):
        if not shutil.which("gocryptfs"):
            raise NotImplementedError("gocryptfs")
        self.operation, self.disk = operation, operation.scratch / "encrypted"

    def before(self):
        self.lay()
        command = ["gocryptfs", "-q", "-init", "-scryptn=10", *PASSPHRASE, *self.OPTIONS, self.disk]
        subprocess.run(command, check=True)
        self.run(self.operation.reset)
        return Disk.read(self.disk)

    def lay(self, disk=None):
        self.operation.empty_disk()
        shutil.rmtree(self.disk, ignore_errors=True)
        self.disk.mkdir()
        if disk:
            disk.write(self.disk)

    def run(self, work):
        def unlocked():
            enter_own_mounts()
            os.sync = self._sync_everything
            with self._mounted():
                return Fork(work).result()

        return Fork(unlocked).result()

    def _sync_everything(self):
        """What `sync` does to a real disk. The kernel does not pass it on to a FUSE one."""
        for path in (self.disk, *self.disk.rglob("*")):
            descriptor = os.open(path, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    @contextmanager
    def _mounted(self):
        place = self.operation.disk
        command = ["gocryptfs", "-q", "-fg", "-nosyslog", "-noprealloc", *PASSPHRASE, self.disk, place]
        with subprocess.Popen(command, preexec_fn=_end_with_parent, stderr=subprocess.DEVNULL) as server:
            while not place.is_mount():
                if server.poll() is not None:
                    raise NotImplementedError(f"a gocryptfs mount: it ended with {server.returncode}")
                time.sleep(0.005)
            try:
                yield
            finally:
                unmount(place)


class GocryptfsWithFolderIVs(Gocryptfs):
    """As gocryptfs makes it by default, and before version 2.2 always."""

    OPTIONS = ()


def _end_with_parent():
    libc.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
