"""A bashkit filesystem that puts each question to the parent process.

It has the C layout of `bashkit.FileSystem.v1`, the stable interface by which bashkit takes a filesystem.
Its other way in, files given at the start, takes only text, and shows no size until a file is read.
"""

import errno
import stat
from collections.abc import Callable
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    addressof,
    c_bool,
    c_char_p,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
    create_string_buffer,
    pointer,
    py_object,
    pythonapi,
    string_at,
)
from typing import Any

from bashkit import FileSystem

from memvault.client.shell.wire import Ask, Status

VERSION = 1
OK, FAILED = 0, 1
FILE, FOLDER = 0, 1
OTHER_ERROR = 0
ERROR_KIND_BY_ERRNO = {
    errno.ENOENT: 1,
    errno.EEXIST: 2,
    errno.EACCES: 3,
    errno.EINVAL: 4,
    errno.EISDIR: 5,
    errno.ENOTDIR: 6,
    errno.ENOTEMPTY: 7,
    errno.ENOTSUP: 8,
}
_CAPSULE_NAME = b"bashkit.FileSystem.v1"

_NULL = "/dev/null"
_NULL_ANSWERS = {Ask.STAT: (stat.S_IFCHR | 0o666, 0, 0), Ask.READ: b"", Ask.WRITE: None, Ask.APPEND: None}


class CSpan(Structure):
    """Bytes, or the entries of a folder."""

    _fields_ = (("address", c_void_p), ("length", c_size_t))

    def content(self) -> bytes:
        return string_at(self.address, self.length) if self.length else b""

    def text(self) -> str:
        return self.content().decode()


class CError(Structure):
    """A failure, as bashkit reads it."""

    _fields_ = (("kind", c_uint32), ("message", CSpan))


class CMetadata(Structure):
    """A file's kind, size, mode and times."""

    _fields_ = (
        ("kind", c_uint8),
        ("reserved", c_uint8 * 7),
        ("size_bytes", c_uint64),
        ("mode", c_uint32),
        ("modified_seconds", c_int64),
        ("modified_nanoseconds", c_uint32),
        ("created_seconds", c_int64),
        ("created_nanoseconds", c_uint32),
    )


class CEntry(Structure):
    """One name in a folder."""

    _fields_ = (("name", CSpan), ("metadata", CMetadata))


def _operation(*arguments: Any) -> Any:
    """Each takes the instance and a path first, and a place for its error last."""
    return CFUNCTYPE(c_uint32, c_void_p, CSpan, *arguments, POINTER(CError))


OPERATIONS = {
    "read_file": _operation(POINTER(CSpan)),
    "write_file": _operation(CSpan),
    "append_file": _operation(CSpan),
    "mkdir": _operation(c_bool),
    "remove": _operation(c_bool),
    "stat": _operation(POINTER(CMetadata)),
    "read_dir": _operation(POINTER(CSpan)),
    "exists": _operation(POINTER(c_bool)),
    "rename": _operation(CSpan),
    "copy": _operation(CSpan),
    "symlink": _operation(CSpan),
    "read_link": _operation(POINTER(CSpan)),
    "chmod": _operation(c_uint32),
}
Free = CFUNCTYPE(None, c_void_p, CSpan)
Count = CFUNCTYPE(None, c_void_p)


class CTable(Structure):
    """The functions that bashkit calls."""

    _fields_ = (*OPERATIONS.items(), ("free_bytes", Free), ("free_dir_entries", Free))


class CHandle(Structure):
    """The filesystem, as bashkit is handed it."""

    _fields_ = (
        ("version", c_uint32),
        ("reserved", c_uint32),
        ("instance", c_void_p),
        ("retain", Count),
        ("release", Count),
        ("table", POINTER(CTable)),
    )


def capsule_of(handle: CHandle) -> object:
    """It does not keep the handle alive."""
    new = pythonapi.PyCapsule_New
    new.restype, new.argtypes = py_object, (c_void_p, c_char_p, c_void_p)
    return new(addressof(handle), _CAPSULE_NAME, None)


class Bridge:
    """The workspace's files, for the interpreter.

    Its methods are the `OPERATIONS`. It must outlive the interpreter that mounts it.
    """

    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask_parent = ask
        self._lent: dict[int, object] = {}
        operations = (kind(self._guarded(getattr(self, name))) for name, kind in OPERATIONS.items())
        free = Free(lambda _, span: self._lent.pop(span.address, None))
        uncounted = Count(lambda _: None)
        table = CTable(*operations, free, free)
        self._handle = CHandle(VERSION, 0, id(self), uncounted, uncounted, pointer(table))

    def filesystem(self) -> FileSystem:
        return FileSystem.from_capsule(capsule_of(self._handle))

    def read_file(self, path: str, out: Any) -> None:
        out[0] = self._lend(self._ask(Ask.READ, path))

    def write_file(self, path: str, content: CSpan) -> None:
        self._ask(Ask.WRITE, path, content.content())

    def append_file(self, path: str, content: CSpan) -> None:
        self._ask(Ask.APPEND, path, content.content())

    def mkdir(self, path: str, recursive: bool) -> None:
        self._ask(Ask.MAKE_FOLDER, path, recursive)

    def remove(self, path: str, recursive: bool) -> None:
        self._ask(Ask.REMOVE, path, recursive)

    def stat(self, path: str, out: Any) -> None:
        out[0] = _metadata(self._ask(Ask.STAT, path))

    def read_dir(self, path: str, out: Any) -> None:
        listed = self._ask(Ask.LIST, path)
        names = [create_string_buffer(name.encode()) for name in listed]
        entries = (CEntry * len(listed))()
        for entry, name, status in zip(entries, names, listed.values(), strict=True):
            entry.name, entry.metadata = CSpan(addressof(name), len(name.value)), _metadata(status)
        self._lent[addressof(entries)] = entries, names
        out[0] = CSpan(addressof(entries), len(entries))

    def exists(self, path: str, out: Any) -> None:
        try:
            out[0] = bool(self._ask(Ask.STAT, path))
        except OSError:
            out[0] = False

    def rename(self, path: str, to: CSpan) -> None:
        self._ask(Ask.MOVE, path, to.text())

    def copy(self, path: str, to: CSpan) -> None:
        self._ask(Ask.WRITE, to.text(), self._ask(Ask.READ, path))

    def symlink(self, target: str, link: CSpan) -> None:
        raise OSError(errno.ENOTSUP, "A workspace holds no links")

    def read_link(self, path: str, out: Any) -> None:
        raise OSError(errno.EINVAL, "Not a link")

    def chmod(self, path: str, mode: int) -> None:
        self._ask(Ask.SET_MODE, path, mode)

    def _ask(self, question: Ask, path: str, *arguments: object) -> Any:
        if path == _NULL and question in _NULL_ANSWERS:
            return _NULL_ANSWERS[question]
        return self._ask_parent(question, path, *arguments)

    def _guarded(self, operation: Callable[[str, Any], None]) -> Callable[..., int]:
        """An exception that left a C callback would be ignored, and could be taken for success."""

        def guarded(_: int, path: CSpan, argument: Any, error: Any) -> int:
            try:
                operation(path.text(), argument)
            except Exception as cause:
                kind = ERROR_KIND_BY_ERRNO.get(getattr(cause, "errno", 0), OTHER_ERROR)
                message = getattr(cause, "strerror", None) or type(cause).__name__
                error[0] = CError(kind, self._lend(message.encode()))
                return FAILED
            return OK

        return guarded

    def _lend(self, content: bytes) -> CSpan:
        """Kept until bashkit frees it."""
        buffer = create_string_buffer(content)
        self._lent[addressof(buffer)] = buffer
        return CSpan(addressof(buffer), len(content))


def _metadata(status: Status) -> CMetadata:
    mode, size_bytes, modified = status
    return CMetadata(
        kind=FOLDER if stat.S_ISDIR(mode) else FILE,
        size_bytes=size_bytes,
        mode=stat.S_IMODE(mode),
        modified_seconds=int(modified),
        created_seconds=int(modified),
    )
