"""Forking from a process that has the real models loaded, so that a trial costs only its own work."""

import ctypes
import os
import pickle
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path

from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import embedder_loader, entailment_loader, session_model_loader
from memvault.readers import dispatch
from memvault.readers.sandbox import Sandbox

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
PR_SET_PDEATHSIG = 1

libc = ctypes.CDLL(None, use_errno=True)


def load_models(directory, environment):
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment, MEMVAULT_HOME=str(directory / "unused"))
    settings = load_settings()
    embedder_loader(None, settings.model_cache).get()
    entailment_loader(settings.model_cache).get()
    session_model_loader(settings.model_cache).fetch()
    # The reader's own process touches no disk, and starting it would be most of a trial's cost.
    Sandbox.read = lambda _, content, file_format: dispatch.read(content, file_format, settings.limits)


class Fork:
    """Runs `work` in a child, which ends with its parent."""

    def __init__(self, work):
        require_linux()
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()  # A lock that it held would stay locked in the child.
        self._outcome = tempfile.TemporaryFile()  # noqa: SIM115  `result` closes it.
        self.pid = os.fork()
        if self.pid == 0:
            try:
                libc.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
                self._outcome.write(pickle.dumps(_outcome_of(work)))
                self._outcome.flush()
            finally:
                os._exit(0)

    def result(self):
        with self._outcome:
            status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            if status == -signal.SIGKILL:
                raise Killed
            assert status == 0, f"the child ended with {status}"
            self._outcome.seek(0)
            value, error = pickle.load(self._outcome)
        if error:
            raise error
        return value


class Killed(Exception):
    pass


def _outcome_of(work):
    try:
        return work(), None
    except NotImplementedError as missing:
        return None, missing
    except Exception:
        return None, AssertionError(traceback.format_exc())


def require_linux():
    if sys.platform != "linux":
        raise NotImplementedError("Linux")


def enter_own_mounts():
    """Call in a fork. What it mounts from here on is seen by nobody else, and goes when it ends."""
    user, group = os.getuid(), os.getgid()
    if libc.unshare(CLONE_NEWUSER | CLONE_NEWNS):
        raise NotImplementedError(f"user namespaces: {os.strerror(ctypes.get_errno())}")
    for name, content in (("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1")):
        Path("/proc/self", name).write_text(content)


def mount_tmpfs(path, size_bytes):
    if libc.mount(b"small", bytes(path), b"tmpfs", ctypes.c_ulong(0), b"size=%d" % size_bytes):
        raise NotImplementedError(f"a tmpfs of its own: {os.strerror(ctypes.get_errno())}")


def unmount(path):
    assert libc.umount(bytes(path)) == 0, os.strerror(ctypes.get_errno())
