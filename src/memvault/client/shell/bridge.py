"""A bashkit filesystem that puts each question to the parent process."""

import errno
import stat
from collections.abc import Callable
from ctypes import addressof, create_string_buffer, pointer
from typing import Any

from bashkit import FileSystem

from memvault.client.shell import abi
from memvault.client.shell.abi import Span
from memvault.client.shell.wire import Ask, Status

_NULL = "/dev/null"
_NULL_ANSWERS = {Ask.STAT: (stat.S_IFCHR | 0o666, 0, 0), Ask.READ: b"", Ask.WRITE: None, Ask.APPEND: None}


class Bridge:
    """Its methods are the `abi.OPERATIONS`. It must outlive the interpreter that mounts it."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask_parent = ask
        self._lent: dict[int, object] = {}
        operations = (kind(self._guarded(getattr(self, name))) for name, kind in abi.OPERATIONS.items())
        free = abi.Free(lambda _, span: self._lent.pop(span.address, None))
        uncounted = abi.Count(lambda _: None)
        table = abi.Table(*operations, free, free)
        self._handle = abi.Handle(abi.VERSION, 0, id(self), uncounted, uncounted, pointer(table))

    def filesystem(self) -> FileSystem:
        return FileSystem.from_capsule(abi.capsule_of(self._handle))

    def read_file(self, path: str, out: Any) -> None:
        out[0] = self._lend(self._ask(Ask.READ, path))

    def write_file(self, path: str, content: Span) -> None:
        self._ask(Ask.WRITE, path, content.content())

    def append_file(self, path: str, content: Span) -> None:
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
        entries = (abi.Entry * len(listed))()
        for entry, name, status in zip(entries, names, listed.values(), strict=True):
            entry.name, entry.metadata = Span(addressof(name), len(name.value)), _metadata(status)
        self._lent[addressof(entries)] = entries, names
        out[0] = Span(addressof(entries), len(entries))

    def exists(self, path: str, out: Any) -> None:
        try:
            out[0] = bool(self._ask(Ask.STAT, path))
        except OSError:
            out[0] = False

    def rename(self, path: str, to: Span) -> None:
        self._ask(Ask.MOVE, path, to.text())

    def copy(self, path: str, to: Span) -> None:
        self._ask(Ask.WRITE, to.text(), self._ask(Ask.READ, path))

    def symlink(self, target: str, link: Span) -> None:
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

        def guarded(_: int, path: Span, argument: Any, error: Any) -> int:
            try:
                operation(path.text(), argument)
            except Exception as cause:
                kind = abi.ERROR_KIND_BY_ERRNO.get(getattr(cause, "errno", 0), abi.OTHER_ERROR)
                message = getattr(cause, "strerror", None) or type(cause).__name__
                error[0] = abi.Error(kind, self._lend(message.encode()))
                return abi.FAILED
            return abi.OK

        return guarded

    def _lend(self, content: bytes) -> Span:
        """Kept until bashkit frees it."""
        buffer = create_string_buffer(content)
        self._lent[addressof(buffer)] = buffer
        return Span(addressof(buffer), len(content))


def _metadata(status: Status) -> abi.Metadata:
    mode, size_bytes, modified = status
    return abi.Metadata(
        kind=abi.FOLDER if stat.S_ISDIR(mode) else abi.FILE,
        size_bytes=size_bytes,
        mode=stat.S_IMODE(mode),
        modified_seconds=int(modified),
        created_seconds=int(modified),
    )
