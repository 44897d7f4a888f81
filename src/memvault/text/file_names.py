"""Names for files made from users' labels, which are safe and distinct on Linux, macOS and Windows."""

import re
import unicodedata
from collections import Counter
from pathlib import PurePosixPath

NAME_BYTES_MAX = 100
SUFFIX_BYTES_MAX = 12
FOLDERS_MAX = 7
"""With `NAME_BYTES_MAX`, this leaves room under the 1,024 bytes that macOS allows a path."""

_FORBIDDEN = frozenset('<>:"/\\|?*')
_INVISIBLE = ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp")
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def safe_name(label: str) -> str:
    """One part of a path. It never climbs, hides, names a device or passes for an option."""
    letters = unicodedata.normalize("NFC", label).strip()
    name = "".join("_" if c in _FORBIDDEN or unicodedata.category(c) in _INVISIBLE else c for c in letters)
    stem, suffix = _split(re.sub(r"^[.-]", "_", name))
    name = stem.encode()[: NAME_BYTES_MAX - len(suffix.encode())].decode(errors="ignore") + suffix
    name = name.rstrip(". ") or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def folded(path: str) -> str:
    """Equal for paths that some file system takes for one."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).upper().casefold())


class FileNames:
    """The paths handed out under one folder. Of labels that clash, the first keeps the plain name."""

    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()
        self._folders: dict[tuple[PurePosixPath, str], PurePosixPath] = {}

    def copy(self) -> "FileNames":
        twin = FileNames()
        twin._asked, twin._folders = self._asked.copy(), self._folders.copy()
        return twin

    def file(self, label: str) -> PurePosixPath:
        """A new path at each call. The label's slashes become folders."""
        *folders, name = [part for part in label.split("/") if part] or [""]
        parent = PurePosixPath()
        for folder in folders[:FOLDERS_MAX]:
            parent = self.folder(folder, parent)
        return self._unused(parent, safe_name(name))

    def folder(self, label: str, parent: PurePosixPath | None = None) -> PurePosixPath:
        """The same path for the same label."""
        key = (parent or PurePosixPath(), label)
        if key not in self._folders:
            self._folders[key] = self._unused(key[0], safe_name(label))
        return self._folders[key]

    def _unused(self, parent: PurePosixPath, name: str) -> PurePosixPath:
        key = folded(str(parent / name))
        self._asked[key] += 1
        if self._asked[key] == 1:
            return parent / name
        stem, suffix = _split(name)
        return self._unused(parent, f"{stem} ({self._asked[key]}){suffix}")


def _split(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if stem and len(suffix.encode()) < SUFFIX_BYTES_MAX else (name, "")
