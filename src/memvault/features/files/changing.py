"""Moving and removing files, making folders, and choosing what is memory. Each is one atomic write."""

from posixpath import dirname

from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.files import (
    ROOT,
    FileChanged,
    Folder,
    FolderNotEmpty,
    IsAFolder,
    MemoryPaths,
    NotAFolder,
    PathExists,
    changeable_path,
    is_within,
    moved,
    plain_path,
)
from memvault.domain.job import Priority
from memvault.domain.operation import Reply
from memvault.domain.source import Source
from memvault.errors import Forbidden, InvalidInput
from memvault.features.files.api import (
    MAKE_FOLDER,
    MOVE_FILE,
    REMOVE_FILE,
    SET_MEMORY_PATHS,
    MakeFolderRequest,
    MemoryPathsReply,
    MoveFileRequest,
    RemoveFileRequest,
    SetMemoryPathsRequest,
)
from memvault.features.files.masking import shown
from memvault.features.files.recording import Draft, Recorder, recording
from memvault.features.files.tree import Tree, file_info, memory_paths_id, saved_memory_paths, state_of
from memvault.features.files.versions import Version


@handles(MOVE_FILE)
def move_file(vault: OpenVault, caller: Caller, request: MoveFileRequest) -> Reply:
    old, new = changeable_path(request.path), changeable_path(request.to)
    with recording(vault, caller, request) as recorder:
        if not recorder.writer.write.is_repeat:
            _move(recorder, old, new, may_replace=request.replace)
    recorder.finish_jobs()
    return Reply()


@handles(REMOVE_FILE)
def remove_file(vault: OpenVault, caller: Caller, request: RemoveFileRequest) -> Reply:
    path = changeable_path(request.path)
    with recording(vault, caller, request) as recorder:
        if not recorder.writer.write.is_repeat:
            _remove(recorder, request, path)
    return Reply()


@handles(MAKE_FOLDER)
def make_folder(vault: OpenVault, caller: Caller, request: MakeFolderRequest) -> Reply:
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


@handles(SET_MEMORY_PATHS)
def set_memory_paths(vault: OpenVault, caller: Caller, request: SetMemoryPathsRequest) -> MemoryPathsReply:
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


def _move(recorder: Recorder, old: str, new: str, *, may_replace: bool) -> None:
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


def _move_one(recorder: Recorder, file: Entry[Source], new: str) -> None:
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


def _move_folder(recorder: Recorder, files: list[Entry[Source]], old: str, new: str) -> None:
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


def _remove(recorder: Recorder, request: RemoveFileRequest, path: str) -> None:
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


def _sample(tree: Tree, path: str) -> Source | Folder:
    """Something at `path`, whose guards the folder above takes on when it is left."""
    file = tree.file(path) or next(tree.files_under(path), None)
    return file.record if file else next(tree.folder_records(path)).record


def _as_it_is(vault: OpenVault, file: Entry[Source], path: str) -> Draft:
    state = state_of(file)
    version = Version.of(vault, file, path)
    return Draft(
        path, version, state.author, state.writer, state.modified_at, state.executable, (file.record,)
    )
