"""Writing, moving and removing files, making folders, and choosing what is memory. Each is one write."""

from dataclasses import replace
from itertools import count
from posixpath import dirname

from memvault.core.sources.blanking import blanked_file
from memvault.core.sources.catalogue import sources_in
from memvault.core.sources.tombstones import lift, screen, standing_tombstones
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry
from memvault.domain.files import (
    EMPTY_SHA256,
    ROOT,
    Author,
    FileChanged,
    Folder,
    FolderNotEmpty,
    Forgotten,
    IsAFolder,
    MemoryPaths,
    NotAFolder,
    PathExists,
    changeable_path,
    conflict_path,
    is_within,
    moved,
    plain_path,
    require_room,
)
from memvault.domain.job import Priority
from memvault.domain.operation import Reply
from memvault.domain.source import Source
from memvault.errors import Forbidden, InvalidInput
from memvault.features.files import api
from memvault.features.files.api import MemoryPathsReply, WrittenFile
from memvault.features.files.feature import MOUNTED_MARKER
from memvault.features.files.masking import holds_masks, shown
from memvault.features.files.recording import FileDraft, FileRecorder, FileVersion, recording
from memvault.features.files.tree import FileTree, file_info, memory_paths_id, saved_memory_paths, state_of

AWAITED_BYTES_MAX = 64_000
"""A larger file is embedded as an import is, so that no other write waits behind it."""


@handles(api.WRITE_FILE)
def write_file(vault: OpenVault, caller: Caller, request: api.WriteFileRequest) -> WrittenFile:
    path = changeable_path(request.path)
    require_room(len(request.content))
    version = FileVersion.read(vault, path, request.content)
    priority = Priority.IMPORT if len(request.content) > AWAITED_BYTES_MAX else Priority.AWAITED
    with recording(vault, caller, request, priority) as recorder:
        write = recorder.writer.write
        repeated = vault.ledger.written_with(Source, write) if write.is_repeat else []
        if write.is_repeat and not repeated:
            raise Forgotten(f"{path} was written, and has been purged since.")
        entry = repeated[0] if repeated else _write(recorder, request, path, version)
        if not repeated and entry.recorded_at != write.now:  # So that a second delivery finds its version.
            entry = write.revise(entry, entry.record)
        file = file_info(vault, entry)
        if request.seen_position is not None:
            vault.store.markers.set(MOUNTED_MARKER, b"1")
    notices = (*recorder.notices, *recorder.finish_jobs(entry.subject))
    return WrittenFile(file=file, is_conflict=file.path != path, notices=notices)


def _write(
    recorder: FileRecorder, request: api.WriteFileRequest, path: str, version: FileVersion
) -> Entry[Source]:
    tree, caller = recorder.tree, recorder.caller
    _require_unforgotten(recorder, request, path, version)
    version = _without_forgotten_words(recorder, request, path, version)
    if tree.is_folder(path):
        raise IsAFolder(f"{path} is a folder, not a file.")
    tree.require_way_to(path)
    present = tree.file(path)
    if present and holds_masks(request.content) and shown(tree, caller, present).is_masked:
        raise Forbidden(f"{path} was read with masks, and saving them would replace what they hide.")
    held = file_info(tree.vault, present).sha256 if present else None
    draft = _drafted(recorder, request, path, version)
    if present and held == version.sha256:  # Touching a file does not make its words one's own.
        draft = replace(draft, author=state_of(present).author, writer=state_of(present).writer)
    elif present and request.replaces is not None and held not in request.replaces:
        path, origins = _free_conflict_path(tree, path, version), _origins(tree, request, version, held)
        draft = replace(draft, path=path, taken_from=(present.record, *origins))
    else:
        draft = replace(draft, taken_from=_origins(tree, request, version, held))
    recorder.require_free(draft.path)
    return recorder.put(draft, recorder.last_at(draft.path))


def _drafted(
    recorder: FileRecorder, request: api.WriteFileRequest, path: str, version: FileVersion
) -> FileDraft:
    caller, present = recorder.caller, recorder.tree.file(path)
    speaker = caller.as_agent(request.workspace) if request.as_agent else caller
    was_executable = bool(present and state_of(present).executable)
    return FileDraft(
        path,
        version,
        Author.under(speaker.contract),
        caller.id,
        request.modified_at or recorder.writer.write.now,
        was_executable if request.executable is None else request.executable,
    )


def _origins(
    tree: FileTree, request: api.WriteFileRequest, version: FileVersion, held: str | None
) -> tuple[Source, ...]:
    """What it is a copy of, or was edited from. A withheld one is left out: it would confirm a guess."""
    versions = {version.sha256, *(request.replaces or ())} - {held, EMPTY_SHA256}
    sources = (entry.record for entry in sources_in(tree.vault, tree.workspace).by_id.values())
    return tuple(source for source in sources if source.snapshot in versions and tree.permits(source))


def _free_conflict_path(tree: FileTree, path: str, version: FileVersion) -> str:
    """Named after its bytes, so that the same conflict twice leaves one copy, unless that was edited."""
    marks = (f"{version.sha256[:8]}{f'-{number}' if number else ''}" for number in count())
    paths = (conflict_path(path, mark) for mark in marks)
    return next(p for p in paths if not (there := tree.file(p)) or there.record.snapshot == version.sha256)


def _without_forgotten_words(
    recorder: FileRecorder, request: api.WriteFileRequest, path: str, version: FileVersion
) -> FileVersion:
    tree = recorder.tree
    screening = screen(tree.vault, tree.workspace, path, version.staged.reading)
    if request.let_in:
        lift(recorder.writer.write, tree.workspace, screening.tombstones)
    if request.let_in or not screening.found:
        return version
    rest = blanked_file(version.staged.reading, version.format, screening.found)
    if rest.format is not version.format:
        raise Forgotten(f"{path} holds forgotten words, which cannot be cut out of such a file.")
    recorder.notices.append(f"{path} held forgotten words, which were left out.")
    return FileVersion(rest.sha256, rest.format, rest.staged)


def _require_unforgotten(
    recorder: FileRecorder, request: api.WriteFileRequest, path: str, version: FileVersion
) -> None:
    """A purged file's path can be used again, but not by a write that was made before the purge."""
    vault, workspace = recorder.tree.vault, recorder.tree.workspace
    own = standing_tombstones(vault, workspace, *{version.sha256} - {EMPTY_SHA256})
    if request.let_in:
        recorder.caller.contract.require(Right.MANAGE)
        lift(recorder.writer.write, workspace, (entry.subject for entry in own))
        return
    inherited = standing_tombstones(vault, workspace, *{*(request.replaces or ())} - {EMPTY_SHA256})
    here = standing_tombstones(vault, workspace, recorder.place_of(path))
    seen = request.seen_position
    is_late = seen is not None and any(each.position > seen for each in (*here, *inherited))
    if own or is_late:
        raise Forgotten(f"{path} holds what was purged, or was written on top of it.")


@handles(api.MOVE_FILE)
def move_file(vault: OpenVault, caller: Caller, request: api.MoveFileRequest) -> Reply:
    old, new = changeable_path(request.path), changeable_path(request.to)
    with recording(vault, caller, request) as recorder:
        if not recorder.writer.write.is_repeat:
            _move(recorder, old, new, may_replace=request.replace)
    recorder.finish_jobs()
    return Reply()


@handles(api.REMOVE_FILE)
def remove_file(vault: OpenVault, caller: Caller, request: api.RemoveFileRequest) -> Reply:
    path = changeable_path(request.path)
    with recording(vault, caller, request) as recorder:
        if not recorder.writer.write.is_repeat:
            _remove(recorder, request, path)
    return Reply()


@handles(api.MAKE_FOLDER)
def make_folder(vault: OpenVault, caller: Caller, request: api.MakeFolderRequest) -> Reply:
    if request.exist_ok and plain_path(request.path) == ROOT:
        return Reply()
    path = changeable_path(request.path)
    with recording(vault, caller, request) as recorder:
        tree = recorder.tree
        if not recorder.writer.write.is_repeat:
            if tree.file(path) or (tree.is_folder(path) and not request.exist_ok):
                raise PathExists(f"{path} is there already.")
            tree.require_way_to(path)
            recorder.require_free(path, for_folder=True)
            recorder.keep_folder(path)
    return Reply()


@handles(api.SET_MEMORY_PATHS)
def set_memory_paths(
    vault: OpenVault, caller: Caller, request: api.SetMemoryPathsRequest
) -> MemoryPathsReply:
    wanted = MemoryPaths.of(request.paths)
    with recording(vault, caller, request, Priority.IMPORT) as recorder:
        write, workspace = recorder.writer.write, recorder.tree.workspace
        before = saved_memory_paths(vault, workspace)
        if not write.is_repeat and wanted != before:
            write.append(memory_paths_id(vault, workspace), wanted, workspace=workspace)
            for file in recorder.tree.files_under(ROOT):
                if wanted.cover(path := state_of(file).path) != before.cover(path):
                    recorder.put(_as_it_is(vault, file, path), file)
    recorder.finish_jobs()
    return MemoryPathsReply(paths=wanted.paths)


def _move(recorder: FileRecorder, old: str, new: str, *, may_replace: bool) -> None:
    tree = recorder.tree
    files = tree.files_at(old)
    if old == new:
        return
    if not may_replace and (tree.file(new) or tree.is_folder(new)):
        raise PathExists(f"{new} is there already.")
    tree.require_way_to(new)
    if file := tree.file(old):
        _move_one(recorder, file, new)
    else:
        _move_folder(recorder, files, old, new)
    recorder.keep_folder(dirname(old), _sample(tree, old))


def _move_one(recorder: FileRecorder, file: Entry[Source], new: str) -> None:
    tree = recorder.tree
    if tree.is_folder(new):
        raise IsAFolder(f"{new} is a folder, not a file.")
    recorder.require_free(new)
    draft, replaced = _as_it_is(tree.vault, file, new), tree.file(new)
    # What the owner ruled about a passage stays with its source, and another format cuts other passages.
    is_recut = draft.version.format is not file.record.format
    if (replaced or is_recut) and shown(tree, recorder.caller, file).is_masked:
        raise Forbidden(f"{state_of(file).path} holds what this token may not read, so it cannot go there.")
    if replaced:
        recorder.remove(file, f"moved over {new}")
    recorder.put(draft, replaced or file)


def _move_folder(recorder: FileRecorder, files: list[Entry[Source]], old: str, new: str) -> None:
    tree = recorder.tree
    if is_within(new, old):
        raise InvalidInput(f"to: {new} is inside {old}.")
    if tree.file(new):
        raise NotAFolder(f"{new} is a file, not a folder.")
    if not tree.is_empty(new):
        raise FolderNotEmpty(f"{new} is not empty.")
    recorder.require_free(new, for_folder=True)
    for file in files:
        path = changeable_path(moved(state_of(file).path, old, new))
        recorder.require_free(path)
        recorder.put(_as_it_is(tree.vault, file, path), file)
    for folder in tree.folder_records(old):
        recorder.drop_folder(folder)
        recorder.keep_folder(changeable_path(moved(folder.record.path, old, new)), folder.record)


def _remove(recorder: FileRecorder, request: api.RemoveFileRequest, path: str) -> None:
    tree = recorder.tree
    files = tree.files_at(path)
    if not request.recursive and not tree.is_empty(path):
        raise FolderNotEmpty(f"{path} is not empty.")
    known = set(request.replaces or ())
    for file in files:
        if request.replaces is not None and file_info(tree.vault, file).sha256 not in known:
            raise FileChanged(f"{state_of(file).path} has changed since it was seen, so it stays.")
        recorder.remove(file, "removed")
    for folder in tree.folder_records(path):
        recorder.drop_folder(folder)
    recorder.keep_folder(dirname(path), _sample(tree, path))


def _sample(tree: FileTree, path: str) -> Source | Folder:
    """Something at `path`, whose guards the folder above takes on when it is left."""
    file = tree.file(path) or next(tree.files_under(path), None)
    return file.record if file else next(tree.folder_records(path)).record


def _as_it_is(vault: OpenVault, file: Entry[Source], path: str) -> FileDraft:
    state = state_of(file)
    version = FileVersion.of(vault, file, path)
    return FileDraft(
        path, version, state.author, state.writer, state.modified_at, state.executable, (file.record,)
    )
