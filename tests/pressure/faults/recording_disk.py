"""A FUSE filesystem in memory that logs every change and sync, whether SQLite makes it or Python."""

import errno
import os
import stat
from itertools import count
from multiprocessing.sharedctypes import RawValue

from memvault.client.mount.fuse import binding
from memvault.errors import Unavailable
from tests.pressure.faults.forks import Fork, enter_own_mounts, unmount
from tests.pressure.faults.power import ROOT, Naming, Sync, Write
from tests.support.vaults import as_if_never_copied


def record(volume):
    """The disk before, the log, and each acknowledgement with the log's length when it came."""
    try:
        fuse = binding()
    except Unavailable as cause:
        raise NotImplementedError(f"FUSE: {cause}") from None
    before = volume.before()

    def on_the_recording_disk():
        enter_own_mounts()
        logged, (mounted, tell) = RawValue("i"), os.pipe()
        calls = _Calls(before.copy(), logged, lambda: os.write(tell, b"!"))
        server = Fork(
            lambda: fuse.FUSE(calls, str(volume.disk), foreground=True, nothreads=True) and calls.log
        )
        os.close(tell)

        def acknowledgements():
            as_if_never_copied(volume.operation.home)
            at_start = logged.value
            done = [(name, logged.value) for name in volume.operation.run()]
            assert all(length > at_start for _, length in done), (
                "something was acknowledged before any change"
            )
            return done

        if not os.read(mounted, 1):
            raise NotImplementedError("access to /dev/fuse")
        done = Fork(lambda: volume.run(acknowledgements)).result()
        unmount(volume.disk)
        return server.result(), dict(done)

    volume.lay()
    return before, *Fork(on_the_recording_disk).result()


class _Calls:
    """Their names and arguments are the binding's. A handle is a node's number."""

    use_ns = True

    def __init__(self, disk, logged, on_ready):
        self.log, self._disk, self._logged, self._on_ready = [], disk, logged, on_ready
        self._numbers = count(len(disk.nodes))

    def init(self, path):
        self._on_ready()

    def getattr(self, path, handle=None):
        content = self._disk.nodes[self._node(path)]
        kind = stat.S_IFDIR | 0o700 if isinstance(content, dict) else stat.S_IFREG | 0o600
        return {"st_mode": kind, "st_size": len(content), "st_nlink": 1}

    def readdir(self, path, handle):
        return [".", "..", *self._disk.nodes[self._node(path)]]

    def open(self, path, flags):
        if flags & os.O_TRUNC:
            self.truncate(path, 0)
        return self._node(path)

    def create(self, path, mode, flags=None):
        return self._make(path, bytearray)

    def mkdir(self, path, mode):
        self._make(path, dict)

    def read(self, path, size, offset, handle):
        return bytes(self._disk.nodes[handle][offset : offset + size])

    def write(self, path, data, offset, handle):
        self._take(Write(handle, offset, data))
        return len(data)

    def truncate(self, path, length, handle=None):
        self._take(Write(self._node(path), length, None))

    def fsync(self, path, data_only, handle):
        self._take(Sync(self._node(path)))

    fsyncdir = fsync

    def link(self, new, old):
        self._take(Naming({self._place(new): self._node(old)}))

    def rename(self, old, new):
        self._take(Naming({self._place(old): None, self._place(new): self._node(old)}))

    def unlink(self, path):
        self._take(Naming({self._place(path): None}))

    def rmdir(self, path):
        if self._disk.nodes[self._node(path)]:
            raise OSError(errno.ENOTEMPTY, "")
        self.unlink(path)

    def chmod(self, path, *ignored):
        """Modes, owners and times are not kept."""

    chown = utimens = chmod

    def _make(self, path, kind):
        node = next(self._numbers)
        self._take(Naming({self._place(path): node}, new=(node, kind)))
        return node

    def _take(self, change):
        self._disk.apply(change)
        self.log.append(change)
        self._logged.value = len(self.log)

    def _place(self, path):
        folder, _, name = path.rpartition("/")
        return self._node(folder), name

    def _node(self, path):
        node = ROOT
        for name in filter(None, path.split("/")):
            if (node := self._disk.nodes[node].get(name)) is None:
                raise OSError(errno.ENOENT, "")
        return node
