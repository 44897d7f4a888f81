"""Each workspace's files and folders by path, so that a listing unseals nothing."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic

from memvault.core.vault.state import Changes, Follower
from memvault.domain.entry import Entry, R
from memvault.domain.files import Folder, as_prefix
from memvault.domain.source import Source, SourceState


@dataclass(frozen=True)
class ByPath(Generic[R]):
    entries: dict[str, Entry[R]] = field(default_factory=dict)
    _paths: dict[str, str] = field(default_factory=dict)
    """By subject."""
    _in_order: list[str] = field(default_factory=list)

    def under(self, folder: str) -> Iterator[tuple[str, Entry[R]]]:
        """At any depth, in order of path."""
        prefix = as_prefix(folder)
        for index in range(bisect_left(self._in_order, prefix), len(self._in_order)):
            if not (path := self._in_order[index]).startswith(prefix):
                return
            yield path, self.entries[path]

    def after(self, changed: Iterable[Entry[R]], path_of: Callable[[R], str | None]) -> "ByPath[R]":
        if not (changed := list(changed)):
            return self
        entries, paths = dict(self.entries), dict(self._paths)
        for entry in changed:  # All leave before any arrives, since one may take another's path.
            entries.pop(paths.pop(entry.subject, ""), None)
        for entry in changed:
            if path := path_of(entry.record):
                entries[path], paths[entry.subject] = entry, path
        return ByPath(entries, paths, sorted(entries))


@dataclass(frozen=True)
class WorkspaceFiles:
    through: int = 0
    files: ByPath[Source] = field(default_factory=ByPath)
    folders: ByPath[Folder] = field(default_factory=ByPath)


def _file_path(source: Source) -> str | None:
    return source.file.path if source.file and source.state is SourceState.PRESENT else None


def _folder_path(folder: Folder) -> str | None:
    return None if folder.removed else folder.path


def _advance(held: WorkspaceFiles, changes: Changes) -> WorkspaceFiles:
    return WorkspaceFiles(
        changes.through,
        held.files.after(changes.of(Source), _file_path),
        held.folders.after(changes.of(Folder), _folder_path),
    )


files_in = Follower(WorkspaceFiles(), _advance)
