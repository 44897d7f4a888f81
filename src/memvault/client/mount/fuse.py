"""The filesystem as FUSE calls it. The binding loads libfuse 2 or 3, macFUSE or FUSE-T."""

import errno
import logging
import os
import stat
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

from memvault.client.mount.filesystem import Filesystem
from memvault.domain.files import NAME_BYTES_MAX, errno_of
from memvault.errors import MemvaultError, Unavailable, whereabouts
from memvault.features.files.api import FileInfo

P = ParamSpec("P")
T = TypeVar("T")

BLOCK_BYTES = 512
_UTIME_NOW, _UTIME_OMIT = 2**30 - 1, 2**30 - 2
_EPOCH = datetime.fromtimestamp(0, UTC)

logger = logging.getLogger(__name__)


def binding() -> ModuleType:
    try:
        import mfusepy
    except ImportError:
        raise Unavailable("A mount needs the `mount` extra: pip install 'memvault[mount]'.") from None
    except OSError:
        raise Unavailable("A mount needs FUSE: the package fuse3, or on macOS macFUSE or FUSE-T.") from None
    module: ModuleType = mfusepy
    return module


def run_fuse(filesystem: Filesystem, path: Path, home: Path, on_ready: Callable[[], None]) -> None:
    """Until it is unmounted, or the process is told to end."""
    fuse = binding()
    # Another machine can change any file, and a masked file's size is known only once it is open.
    options: dict[str, object] = {"attr_timeout": 0, "entry_timeout": 0}
    if sys.platform == "darwin":
        options |= {"volname": "memvault"}
    elif fuse.fuse_version_major == 2:  # Version 3 does both by itself.
        options |= {"atomic_o_trunc": True, "big_writes": True}
    try:
        calls = _Calls(filesystem, home, on_ready)
        fuse.FUSE(calls, str(path), foreground=True, fsname="memvault", **options)
    except RuntimeError:
        raise Unavailable(f"FUSE could not mount {path}. May this user open /dev/fuse?") from None


def _with_errno(call: Callable[P, T]) -> Callable[P, T]:
    @wraps(call)
    def translating(*arguments: P.args, **named: P.kwargs) -> T:
        try:
            return call(*arguments, **named)
        except MemvaultError as error:
            raise OSError(errno_of(error), "") from None
        except OSError:
            raise
        except Exception as error:  # The binding would log its text, which could quote a file.
            logger.error("%s failed with %s", call.__name__, whereabouts(error))
            raise OSError(errno.EIO, "") from None

    return translating


class _Calls:
    """Their names and arguments are the binding's."""

    use_ns = True

    def __init__(self, filesystem: Filesystem, home: Path, on_ready: Callable[[], None]) -> None:
        self._files = filesystem
        self._home = home
        self._on_ready = on_ready
        self._mounted_at_ns = time.time_ns()

    def init(self, path: str) -> None:
        self._on_ready()

    @_with_errno
    def getattr(self, path: str, handle: int | None = None) -> dict[str, Any]:
        info = self._files.stat(path)
        since = info.modified_at - _EPOCH if info.modified_at else None
        time_ns = self._mounted_at_ns if since is None else since // timedelta(microseconds=1) * 1_000
        return {
            "st_mode": _mode(info),
            "st_nlink": 1,  # For a folder, this tells `find` that its subfolders were not counted.
            "st_uid": os.getuid(),
            "st_gid": os.getgid(),
            "st_size": info.size_bytes,
            "st_blocks": -(-info.size_bytes // BLOCK_BYTES),
            **dict.fromkeys(("st_atime", "st_mtime", "st_ctime"), time_ns),
        }

    @_with_errno
    def access(self, path: str, mode: int) -> None:
        """So that an editor warns when it opens a read-only file, and not when it saves."""
        info = self._files.stat(path)
        if mode & os.W_OK:
            self._files.require_writable(info)
        if mode & os.X_OK and not _mode(info) & stat.S_IXUSR:
            raise OSError(errno.EACCES, "")

    @_with_errno
    def readdir(self, path: str, handle: int) -> list[Any]:
        return [".", "..", *((info.name, _mode(info), 0) for info in self._files.entries(path))]

    @_with_errno
    def statfs(self, path: str) -> dict[str, int]:
        """The room is the spool's."""
        disk = os.statvfs(self._home)
        names = ("f_bsize", "f_frsize", "f_blocks", "f_bfree", "f_bavail")
        return {name: getattr(disk, name) for name in names} | {"f_namemax": NAME_BYTES_MAX}

    @_with_errno
    def open(self, path: str, flags: int) -> int:
        return self._files.open(path, flags)

    @_with_errno
    def create(self, path: str, mode: int, flags: int) -> int:
        return self._files.create(path, flags, executable=bool(mode & stat.S_IXUSR))

    @_with_errno
    def read(self, path: str, size: int, offset: int, handle: int) -> bytes:
        return self._files.read(handle, size, offset)

    @_with_errno
    def write(self, path: str, data: bytes, offset: int, handle: int) -> int:
        self._files.write(handle, data, offset)
        return len(data)

    @_with_errno
    def truncate(self, path: str, length: int, handle: int | None = None) -> None:
        self._files.truncate(path, length)

    @_with_errno
    def flush(self, path: str, handle: int) -> None:
        self._files.sync(handle)

    @_with_errno
    def fsync(self, path: str, data_only: int, handle: int) -> None:
        self._files.sync(handle, whoever_wrote=True)

    @_with_errno
    def release(self, path: str, handle: int) -> None:
        self._files.close(handle)

    @_with_errno
    def mkdir(self, path: str, mode: int) -> None:
        self._files.make_folder(path)

    @_with_errno
    def unlink(self, path: str) -> None:
        self._files.remove(path)

    rmdir = unlink  # The kernel has checked which kind it is.

    @_with_errno
    def rename(self, old: str, new: str) -> None:
        self._files.rename(old, new)

    @_with_errno
    def chmod(self, path: str, mode: int) -> None:
        self._files.set_attributes(path, executable=bool(mode & stat.S_IXUSR))

    def chown(self, path: str, user: int, group: int) -> None:
        """Every file is the mounting user's. Refusing would fail `cp -a`."""

    @_with_errno
    def utimens(self, path: str, times_ns: tuple[int, int] | None = None) -> None:
        time_ns = time.time_ns() if times_ns is None or times_ns[1] == _UTIME_NOW else times_ns[1]
        if time_ns != _UTIME_OMIT:
            self._files.set_attributes(path, modified_at=_EPOCH + timedelta(microseconds=time_ns // 1_000))

    def symlink(self, path: str, *target: object) -> None:
        """A link could lead out of the mount."""
        raise OSError(errno.EPERM, "")

    link = mknod = symlink


def _mode(info: FileInfo) -> int:
    if info.is_folder:
        return stat.S_IFDIR | 0o700
    return stat.S_IFREG | (0o400 if info.read_only else 0o700 if info.executable else 0o600)
