"""The C layout of `bashkit.FileSystem.v1`, the stable interface by which bashkit takes a filesystem.

Its other way in, files given at the start, takes only text, and shows no size until a file is read.
"""

import errno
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
    py_object,
    pythonapi,
    string_at,
)
from typing import Any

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


class Span(Structure):
    """Bytes, or the entries of a folder."""

    _fields_ = (("address", c_void_p), ("length", c_size_t))

    def content(self) -> bytes:
        return string_at(self.address, self.length) if self.length else b""

    def text(self) -> str:
        return self.content().decode()


class Error(Structure):
    _fields_ = (("kind", c_uint32), ("message", Span))


class Metadata(Structure):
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


class Entry(Structure):
    _fields_ = (("name", Span), ("metadata", Metadata))


def _operation(*arguments: Any) -> Any:
    """Each takes the instance and a path first, and a place for its error last."""
    return CFUNCTYPE(c_uint32, c_void_p, Span, *arguments, POINTER(Error))


OPERATIONS = {
    "read_file": _operation(POINTER(Span)),
    "write_file": _operation(Span),
    "append_file": _operation(Span),
    "mkdir": _operation(c_bool),
    "remove": _operation(c_bool),
    "stat": _operation(POINTER(Metadata)),
    "read_dir": _operation(POINTER(Span)),
    "exists": _operation(POINTER(c_bool)),
    "rename": _operation(Span),
    "copy": _operation(Span),
    "symlink": _operation(Span),
    "read_link": _operation(POINTER(Span)),
    "chmod": _operation(c_uint32),
}
Free = CFUNCTYPE(None, c_void_p, Span)
Count = CFUNCTYPE(None, c_void_p)


class Table(Structure):
    _fields_ = (*OPERATIONS.items(), ("free_bytes", Free), ("free_dir_entries", Free))


class Handle(Structure):
    _fields_ = (
        ("version", c_uint32),
        ("reserved", c_uint32),
        ("instance", c_void_p),
        ("retain", Count),
        ("release", Count),
        ("table", POINTER(Table)),
    )


def capsule_of(handle: Handle) -> object:
    """It does not keep the handle alive."""
    new = pythonapi.PyCapsule_New
    new.restype, new.argtypes = py_object, (c_void_p, c_char_p, c_void_p)
    return new(addressof(handle), _CAPSULE_NAME, None)
