"""Taking the inventory of files and folders. Nothing is changed, and no link is followed."""

import os
import re
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path, PurePath

from pathspec import GitIgnoreSpec

from memvault.core.sources.client.plan import label_of, resolved
from memvault.core.sources.exports import is_export
from memvault.disk import (
    file_sha256,
)
from memvault.domain.reading import Format, ReadLimits, format_of
from memvault.errors import InvalidInput, Unreadable
from memvault.text.decoding import decode

SETTLED_NANOSECONDS = 3 * 10**9
"""Some file systems keep times to two seconds, so a file that was just written proves nothing."""

IGNORE_FILES = (".gitignore", ".memvaultignore")
"""The later one wins, so `!name` in it takes back what Git ignores."""
UNLISTED = (*IGNORE_FILES, ".DS_Store")
"""A plan does not even name these."""
UNKNOWN_FORMAT = "not a format that memvault reads"
TOOL_FOLDERS = frozenset((".git", ".obsidian", ".trash", "node_modules"))
_SCRATCH_PREFIXES = ("._", "~$", ".#", ".~lock.")
_STARS = re.compile(r"\\.|(?P<folders>(?:^!?|/)\*\*)\*++(?=/|$)|(?P<name>\*)\*{2,}+")

_MACOS_DATALESS = 0x4000_0000
_ICLOUD_SUFFIX = ".icloud"
_PLACEHOLDER = "a cloud placeholder that has not been downloaded"


class FileHasher:
    """Hashes files, without reading again one that has plainly not been touched."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[tuple[int, ...], str]] = {}

    def sha256(self, path: Path, status: os.stat_result) -> str:
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        known = self._known.get(str(path))
        if known and known[0] == signature:
            return known[1]
        digest = file_sha256(path)
        if status.st_ctime_ns < time.time_ns() - SETTLED_NANOSECONDS:
            self._known[str(path)] = signature, digest
        return digest


@dataclass(frozen=True)
class IgnoreRules:
    """What an import leaves alone: tools' own folders, and what ignore files name."""

    files: tuple[tuple[Path, GitIgnoreSpec], ...] = ()

    @classmethod
    def between(cls, root: Path, folder: Path) -> "IgnoreRules":
        """The rules from above `folder`, for an import of one part of a known root."""
        rules = cls()
        for above in reversed(folder.parents):
            if above.is_relative_to(root):
                rules = rules.inside(above, set(IGNORE_FILES))
        return rules

    def inside(self, folder: Path, names: set[str]) -> "IgnoreRules":
        """These rules and the folder's own. Raises `Unreadable` rather than import what may be excluded."""
        own = [folder / name for name in IGNORE_FILES if name in names]
        return IgnoreRules((*self.files, *((path, _read(path)) for path in own if path.is_file())))

    def with_text(self, ignore_file: Path, text: str) -> "IgnoreRules":
        """For an ignore file that is not on this machine."""
        try:
            return IgnoreRules((*self.files, (ignore_file, _rules_in(text.splitlines()))))
        except ValueError as error:
            raise Unreadable(f"its {ignore_file.name} cannot be read: {error}") from None

    def reason_to_skip(self, path: Path, *, is_folder: bool) -> str | None:
        if path.name.lower() in TOOL_FOLDERS:
            return "a tool's own folder"
        if path.name.startswith(_SCRATCH_PREFIXES):
            return "an editor's or the system's scratch file"
        for ignore_file, rules in reversed(self.files):
            relative = path.relative_to(ignore_file.parent).as_posix() + ("/" if is_folder else "")
            if (ignored := rules.check_file(relative).include) is not None:
                return f"named in {ignore_file.name}" if ignored else None
        return None


def _rules_in(lines: list[str]) -> GitIgnoreSpec:
    # A row of stars means what one or two do, but as a regular expression it would run for hours.
    short = (_STARS.sub(lambda run: run["folders"] or run["name"] or run[0], line) for line in lines)
    try:
        return GitIgnoreSpec.from_lines(short)
    except re.error as error:
        raise ValueError(error.msg) from None


def _read(path: Path) -> GitIgnoreSpec:
    try:
        return _rules_in(decode(path.read_bytes()).text.split("\n"))
    except (OSError, ValueError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unreadable(f"its {path.name} cannot be read: {cause}") from None


class Obstacle(Enum):
    """Why a file that was found is not read."""

    EXCLUDED = auto()
    """Left out on purpose."""
    REFUSED = auto()
    """There, but not something that can be imported."""
    OUT_OF_REACH = auto()
    """It may be fine. It must never be taken for deleted."""


@dataclass(frozen=True, slots=True)
class FoundFile:
    """One line of an inventory: a file with its hash, or a file or folder with its obstacle."""

    location: str
    label: str
    root: str | None
    format: Format | None = None
    sha256: str | None = None
    size_bytes: int = 0
    obstacle: Obstacle | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Scanner:
    """Walks a folder of this machine."""

    limits: ReadLimits
    hasher: FileHasher
    own_home: Path

    def scan(self, given: Path, known_root: Path | None) -> Iterator[FoundFile]:
        """`given` exists. It is the one place where a link is followed, since the owner named it."""
        path = resolved(given)
        name = PurePath(given.name if given.name not in ("", "..") else path.name)
        if not path.is_dir():
            yield self._file(path, name, None)
            return
        if is_export(path):
            raise InvalidInput(
                f"{given} is an export. Load it into an empty vault with `memvault load-export`."
            )
        try:
            pending = [(path, name, IgnoreRules.between(known_root or path, path))]
        except Unreadable as cause:
            yield _blocked(path, name, path, Obstacle.OUT_OF_REACH, str(cause))
            return
        while pending:  # A list, not recursion, so that no depth of folders is too much.
            yield from self._folder(*pending.pop(), path, pending)

    def _folder(
        self,
        folder: Path,
        shown: PurePath,
        rules: IgnoreRules,
        root: Path,
        pending: list[tuple[Path, PurePath, IgnoreRules]],
    ) -> Iterator[FoundFile]:
        if folder == self.own_home:
            yield _blocked(folder, shown, root, Obstacle.EXCLUDED, "the vault's own folder")
            return
        if is_export(folder):
            yield _blocked(folder, shown, root, Obstacle.EXCLUDED, "an export; see `memvault load-export`")
            return
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            rules = rules.inside(folder, {entry.name for entry in entries})
        except (OSError, Unreadable) as error:
            yield _blocked(folder, shown, root, Obstacle.OUT_OF_REACH, describe_failure(error))
            return
        for entry in entries:
            path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
            if entry.name in UNLISTED:
                continue
            if reason := rules.reason_to_skip(path, is_folder=is_folder):
                yield _blocked(path, shown / entry.name, root, Obstacle.EXCLUDED, reason)
            elif entry.is_symlink():
                yield _blocked(path, shown / entry.name, root, Obstacle.EXCLUDED, _describe_link(path, root))
            elif is_folder:
                pending.append((path, shown / entry.name, rules))
            elif entry.name.startswith(".") and entry.name.endswith(_ICLOUD_SUFFIX):
                name = entry.name[1:].removesuffix(_ICLOUD_SUFFIX)
                yield _blocked(folder / name, shown / name, root, Obstacle.OUT_OF_REACH, _PLACEHOLDER)
            else:
                yield self._file(path, shown / entry.name, root)

    def _file(self, path: Path, shown: PurePath, root: Path | None) -> FoundFile:
        file_format = format_of(shown) or format_of(path)
        if file_format is None:
            return _blocked(path, shown, root, Obstacle.EXCLUDED, UNKNOWN_FORMAT)
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                return _blocked(path, shown, root, Obstacle.REFUSED, "not a regular file")
            if getattr(status, "st_flags", 0) & _MACOS_DATALESS:
                return _blocked(path, shown, root, Obstacle.OUT_OF_REACH, _PLACEHOLDER)
            if cause := self.limits.oversize(file_format, status.st_size):
                return _blocked(path, shown, root, Obstacle.REFUSED, cause)
            sha256 = self.hasher.sha256(path, status)
        except OSError as error:
            return _blocked(path, shown, root, Obstacle.OUT_OF_REACH, describe_failure(error))
        return FoundFile(
            path.as_uri(),
            label_of(shown),
            root.as_uri() if root else None,
            file_format,
            sha256,
            status.st_size,
        )


def describe_failure(error: OSError | Unreadable) -> str:
    return f"it cannot be read: {error.strerror}".lower() if isinstance(error, OSError) else str(error)


def is_gone(path: Path) -> bool:
    """Only a plain "no such file" counts. Any other failure may pass."""
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False


def _describe_link(link: Path, root: Path) -> str:
    if resolved(link).is_relative_to(root):
        return "a link within the folder; its target is imported under its own name"
    return "a link that leads out of the folder"


def _blocked(path: Path, shown: PurePath, root: Path | None, obstacle: Obstacle, reason: str) -> FoundFile:
    return FoundFile(
        path.as_uri(), label_of(shown), root.as_uri() if root else None, obstacle=obstacle, reason=reason
    )
