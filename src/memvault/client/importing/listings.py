"""The inventory of files that are on another machine, from a list of their names and sizes."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from memvault.client.importing.ignoring import IGNORE_FILES, IgnoreRules
from memvault.client.importing.locations import label_of
from memvault.client.importing.scan import Found, Obstacle
from memvault.domain.errors import Unreadable
from memvault.domain.fields import Line
from memvault.domain.limits import ReadLimits
from memvault.domain.reading import format_of
from memvault.domain.value import Value

FILES_MAX = 200_000
_TOP = Path("/")


def _relative(name: str) -> str:
    if "\0" in name or not {"", ".", ".."}.isdisjoint(name.split("/")):
        raise ValueError("must be a path from the chosen folder's own name down")
    return name


Named = Annotated[Line, AfterValidator(_relative)]


class Listing(Value):
    sizes: dict[Named, Annotated[int, Field(ge=0)]] = Field(min_length=1, max_length=FILES_MAX)
    ignore_files: dict[Named, str] = Field(default_factory=dict)
    """Their text."""
    unreadable: tuple[Named, ...] = ()
    """Files and folders that are there, and could not be read."""


def inventory(listing: Listing, limits: ReadLimits) -> dict[str, Found]:
    """By name. Locations are relative to a place that is chosen later, and no file has its hash yet."""
    folders = _Folders(listing.ignore_files)
    found = {name: out_of_reach(_found(_TOP / name)) for name in listing.unreadable}
    for name, size_bytes in listing.sizes.items():
        path = _TOP / name
        rules = folders.rules_in(path.parent)
        if isinstance(rules, Found):
            found[rules.location] = rules
        elif path.name not in (*IGNORE_FILES, ".DS_Store"):
            found.setdefault(name, _file(path, size_bytes, rules, limits))
    return found


def out_of_reach(file: Found) -> Found:
    reason = "it did not arrive, or the browser could not read it"
    return Found(file.location, file.label, file.root, obstacle=Obstacle.OUT_OF_REACH, reason=reason)


def whole_folders(found: Mapping[str, Found]) -> Iterator[str]:
    yield from {file.root for file in found.values() if file.root}


class _Folders:
    def __init__(self, ignore_files: Mapping[str, str]) -> None:
        self._texts = {_TOP / name: text for name, text in ignore_files.items()}
        self._known: dict[Path, IgnoreRules | Found] = {_TOP: IgnoreRules()}

    def rules_in(self, folder: Path) -> IgnoreRules | Found:
        """Or the folder, this one or one above, that is left out."""
        if folder not in self._known:
            for each in (*reversed(folder.parents), folder):
                if each not in self._known:
                    self._known[each] = self._entering(each, self._known[each.parent])
        return self._known[folder]

    def _entering(self, folder: Path, rules: IgnoreRules | Found) -> IgnoreRules | Found:
        if isinstance(rules, Found):
            return rules
        if folder.parent != _TOP and (reason := rules.reason_to_skip(folder, is_folder=True)):
            return _found(folder, Obstacle.EXCLUDED, reason)
        try:
            for path in (folder / name for name in IGNORE_FILES if folder / name in self._texts):
                rules = rules.with_text(path, self._texts[path])
        except Unreadable as cause:
            return _found(folder, Obstacle.OUT_OF_REACH, str(cause))
        return rules


def _file(path: Path, size_bytes: int, rules: IgnoreRules, limits: ReadLimits) -> Found:
    file_format = format_of(path)
    if reason := rules.reason_to_skip(path, is_folder=False):
        return _found(path, Obstacle.EXCLUDED, reason)
    if file_format is None:
        return _found(path, Obstacle.EXCLUDED, "not a format that memvault reads")
    if cause := limits.oversize(file_format, size_bytes):
        return _found(path, Obstacle.REFUSED, cause)
    plain = _found(path)
    return Found(plain.location, plain.label, plain.root, file_format, size_bytes=size_bytes)


def _found(path: Path, obstacle: Obstacle | None = None, reason: str | None = None) -> Found:
    def location(place: Path) -> str:
        return place.as_uri().removeprefix("file://")

    root = location(_TOP / path.parts[1]) if path.parent != _TOP else None
    return Found(location(path), label_of(path.relative_to(_TOP)), root, obstacle=obstacle, reason=reason)
