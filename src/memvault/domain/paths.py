"""Paths among a workspace's files, and the errors that a filesystem would give for them."""

import errno
import posixpath
import re
import unicodedata
from collections.abc import Iterator

from memvault.domain.errors import Forbidden, InvalidInput, MemvaultError, NotFound, TooLarge, Unauthenticated
from memvault.domain.secrets import mask_name, mask_secrets

ROOT = "/"
PROFILE = "/profile.md"
NAME_BYTES_MAX = 255
PATH_BYTES_MAX = 1_024
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class PathExists(InvalidInput):
    code = "path_exists"


class IsAFolder(InvalidInput):
    code = "is_a_folder"


class NotAFolder(InvalidInput):
    code = "not_a_folder"


class FolderNotEmpty(InvalidInput):
    code = "folder_not_empty"


class NameTooLong(InvalidInput):
    code = "name_too_long"


class FileChanged(InvalidInput):
    """It is no longer the version that the caller meant."""

    code = "file_changed"


class Forgotten(Forbidden):
    """The write would bring back what was purged."""

    code = "forgotten"


_ERRNO_BY_ERROR: dict[type, int] = {
    NotFound: errno.ENOENT,
    PathExists: errno.EEXIST,
    IsAFolder: errno.EISDIR,
    NotAFolder: errno.ENOTDIR,
    FolderNotEmpty: errno.ENOTEMPTY,
    NameTooLong: errno.ENAMETOOLONG,
    FileChanged: errno.ESTALE,
    TooLarge: errno.EFBIG,
    InvalidInput: errno.EINVAL,
    Forbidden: errno.EACCES,
    Unauthenticated: errno.EACCES,
    MemvaultError: errno.EIO,
}


def errno_of(error: MemvaultError) -> int:
    return next(_ERRNO_BY_ERROR[kind] for kind in type(error).__mro__ if kind in _ERRNO_BY_ERROR)


def plain_path(given: str) -> str:
    """From the root, composed, and without `.`, `..` or a slash at the end."""
    if _UNFIT.search(given):
        raise InvalidInput("path: it must be UTF-8, with no control characters.")
    relative = posixpath.normpath(unicodedata.normalize("NFC", given).lstrip("/"))
    names = [] if relative == "." else relative.split("/")
    if ".." in names:
        raise InvalidInput(f"path: {mask_secrets(given)} leaves the workspace's files.")
    if len(relative.encode()) >= PATH_BYTES_MAX or any(len(name.encode()) > NAME_BYTES_MAX for name in names):
        raise NameTooLong(f"path: a name has at most {NAME_BYTES_MAX} bytes, and a path {PATH_BYTES_MAX:,}.")
    return ROOT + "/".join(names)


def changeable_path(given: str) -> str:
    """A plain path that may be written, moved or removed."""
    path = plain_path(given)
    if path == ROOT:
        raise IsAFolder("path: / is the root folder, which cannot be changed.")
    if is_within(path, PROFILE):
        raise Forbidden(f"{PROFILE} is read-only: it is made from current memory.")
    if mask_name(path) != path:
        raise InvalidInput("path: it seems to hold a secret, and names are shown in citations.")
    return path


def is_within(path: str, folder: str) -> bool:
    """A folder is within itself."""
    return path == folder or path.startswith(as_prefix(folder))


def as_prefix(folder: str) -> str:
    return f"{folder.rstrip('/')}/"


def folders_above(path: str) -> Iterator[str]:
    """Innermost first, and without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def moved(path: str, old: str, new: str) -> str:
    """Where `path`, which is within `old`, lies once that has become `new`."""
    return new + path.removeprefix(old)


def conflict_path(path: str, mark: str) -> str:
    """Beside `path` and with its suffix, so that the other version opens as the first does."""
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    ending = f".conflict-{mark}{suffix[:20]}"
    room = NAME_BYTES_MAX - len(ending.encode())
    return posixpath.join(folder, stem.encode()[:room].decode(errors="ignore") + ending)
