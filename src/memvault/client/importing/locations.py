"""Paths as `file:` URIs, which can spell any file name, and as labels, which people read."""

import os
import unicodedata
from pathlib import Path, PurePath
from urllib.parse import unquote_to_bytes

from memvault.domain.secrets import mask_name

_SCHEME = "file://"


def path_of(location: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(location.removeprefix(_SCHEME))))


def is_within(location: str, folder: str) -> bool:
    return location == folder or location.startswith(f"{folder.removesuffix('/')}/")


def label_of(path: PurePath) -> str:
    raw = os.fsencode(path.as_posix())
    try:
        name = raw.decode()
    except UnicodeDecodeError:  # Names from old Windows archives.
        name = raw.decode("cp1252", errors="replace")
    return mask_name(unicodedata.normalize("NFC", name))


def resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))
