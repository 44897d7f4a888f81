"""A workspace's files by path, so that a listing unseals nothing, and what one caller sees of them."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic

from memvault.core.memory.passages import standing_passages
from memvault.core.search.gate import permits_source
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry, IdKind, R
from memvault.domain.files import (
    PROFILE,
    ROOT,
    FileState,
    Folder,
    MemoryPaths,
    NotAFolder,
    as_prefix,
    folders_above,
    is_within,
)
from memvault.domain.memory import Memory
from memvault.domain.source import Source, SourceState
from memvault.errors import NotFound
from memvault.features.files.api import FileInfo, FileKind


@dataclass(frozen=True)
class ByPath(Generic[R]):
    """The files or the folders that are present, in order of path."""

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
    """All files and folders of a workspace, whoever may see them."""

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


class FileTree:
    """The files that one contract may see, as they were when this was made. In a write, make it first."""

    def __init__(self, vault: OpenVault, contract: Contract, workspace_name: str) -> None:
        self.vault = vault
        self.contract = contract.for_use(None)
        self.workspace_name = workspace_name
        self.workspace = vault.store.workspace_id(workspace_name)
        self.whole = files_in(vault, self.workspace)
        """With what the caller may not see."""

    def file(self, path: str) -> Entry[Source] | None:
        entry = self.whole.files.entries.get(path)
        return entry if entry and self.permits(entry.record) else None

    def files_under(self, folder: str) -> Iterator[Entry[Source]]:
        return (entry for _, entry in self.whole.files.under(folder) if self.permits(entry.record))

    def files_at(self, path: str) -> list[Entry[Source]]:
        """The file itself, or all that are in the folder."""
        if file := self.file(path):
            return [file]
        self.require_folder(path)
        return list(self.files_under(path))

    def folder_records(self, folder: str) -> Iterator[Entry[Folder]]:
        """Its own, and those under it."""
        own = self.whole.folders.entries.get(folder)
        if own and self._shows(own.record):
            yield own
        yield from (entry for _, entry in self.whole.folders.under(folder) if self._shows(entry.record))

    def is_folder(self, path: str) -> bool:
        return path == ROOT or any(self.files_under(path)) or any(self.folder_records(path))

    def is_empty(self, folder: str) -> bool:
        inner = (entry for entry in self.folder_records(folder) if entry.record.path != folder)
        return not any(self.files_under(folder)) and not any(inner)

    def folders_under(self, folder: str) -> set[str]:
        recorded = {entry.record.path for entry in self.folder_records(folder)}
        inner = (*recorded, *(state_of(entry).path for entry in self.files_under(folder)))
        folders = recorded | {above for path in inner for above in folders_above(path)}
        return {path for path in folders if path != folder and is_within(path, folder)}

    def require_folder(self, path: str) -> None:
        if self.is_folder(path):
            return
        if path == PROFILE or self.file(path):
            raise NotAFolder(f"{path} is a file, not a folder.")
        self.require_way_to(path)
        raise NotFound(f"The workspace {self.workspace_name!r} has no file or folder {path}.")

    def require_way_to(self, path: str) -> None:
        for folder in folders_above(path):
            if folder == PROFILE or self.file(folder):
                raise NotAFolder(f"{folder} is a file, not a folder.")

    def permits(self, source: Source) -> bool:
        return permits_source(self.contract, source)

    def reaches(self, folder: Folder) -> bool:
        limit = self.contract.max_sensitivity
        return folder.domain in self.contract.domains and folder.sensitivity.rank <= limit.rank

    def _shows(self, folder: Folder) -> bool:
        """The name of one that holds only withheld files would tell of them."""
        holds_files = any(self.whole.files.under(folder.path))
        return self.reaches(folder) and (not holds_files or any(self.files_under(folder.path)))


def state_of(file: Entry[Source]) -> FileState:
    assert file.record.file is not None
    return file.record.file


def is_partly_purged(vault: OpenVault, file: Entry[Source]) -> bool:
    """A memory of it was purged, and so were its bytes. It then consists of the passages that are left."""
    return vault.store.snapshots.was_purged(file.subject, file.record.snapshot)


def content_of(vault: OpenVault, file: Entry[Source]) -> bytes:
    if is_partly_purged(vault, file):
        return joined(standing_passages(vault, file.subject))
    return vault.store.snapshots.original(file.subject, file.record.snapshot)


def joined(passages: Iterable[Entry[Memory]]) -> bytes:
    in_order = sorted(passages, key=lambda entry: entry.record.evidence[0].locator.lines or (0, 0))
    return "\n".join(f"{entry.record.text}\n" for entry in in_order).encode()


def file_info(vault: OpenVault, file: Entry[Source]) -> FileInfo:
    state, sha256 = state_of(file), file.record.snapshot
    if is_partly_purged(vault, file):
        content = content_of(vault, file)
        state = state.model_copy(update={"size_bytes": len(content)})
        sha256 = hashlib.sha256(content).hexdigest()
    return FileInfo(**dict(state), kind=FileKind.FILE, sha256=sha256, source_id=file.subject)


def memory_paths_id(vault: OpenVault, workspace: str) -> str:
    return vault.store.id_for(IdKind.PLACE, workspace, MemoryPaths.entry_kind)


def saved_memory_paths(vault: OpenVault, workspace: str) -> MemoryPaths:
    entry = vault.ledger.latest(MemoryPaths, memory_paths_id(vault, workspace))
    return entry.record if entry else MemoryPaths()
