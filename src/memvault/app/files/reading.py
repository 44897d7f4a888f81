"""Listing, describing and reading files."""

from collections.abc import Iterator
from operator import attrgetter
from posixpath import dirname

from memvault.app.dispatch import handles
from memvault.app.files.masking import shown
from memvault.app.files.profile import profile_memories, profile_of
from memvault.app.files.tree import Tree, file_info, saved_memory_paths, state_of
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.forgetting import Purge
from memvault.domain.paths import PROFILE, ROOT, IsAFolder, plain_path
from memvault.protocol.base import WorkspaceRequest
from memvault.protocol.files import (
    LIST_FILES,
    MEMORY_PATHS,
    READ_FILE,
    STAT_FILE,
    FileContent,
    FileInfo,
    FileKind,
    FileListing,
    ListFilesRequest,
    MemoryPathsReply,
    PathRequest,
    ReadFileRequest,
)


@handles(LIST_FILES)
def list_files(vault: OpenVault, caller: Caller, request: ListFilesRequest) -> FileListing:
    tree, folder = Tree(vault, caller.contract, request.workspace), plain_path(request.path)
    tree.require_folder(folder)
    entries = [] if tree.whole.through == request.unless_position else _entries(tree, caller, folder, request)
    return FileListing(
        entries=tuple(sorted(entries, key=attrgetter("path"))),
        position=tree.whole.through,
        last_purge=vault.ledger.last_of_kind(Purge, tree.workspace),
    )


@handles(STAT_FILE)
def stat_file(vault: OpenVault, caller: Caller, request: PathRequest) -> FileInfo:
    tree, path = Tree(vault, caller.contract, request.workspace), plain_path(request.path)
    if path == PROFILE:
        return profile_of(profile_memories(vault, caller, request.workspace)).file
    if file := tree.file(path):
        return file_info(vault, file)
    tree.require_folder(path)
    return FileInfo(path=path, kind=FileKind.FOLDER)


@handles(READ_FILE)
def read_file(vault: OpenVault, caller: Caller, request: ReadFileRequest) -> FileContent:
    tree, path = Tree(vault, caller.contract, request.workspace), plain_path(request.path)
    if path == PROFILE:
        memories = profile_memories(vault, caller, request.workspace)
        reply, texts = profile_of(memories), {memory.id: memory.text for memory in memories}
    elif file := tree.file(path):
        content, is_masked, passages = shown(tree, caller, file)
        reply = FileContent(file=file_info(vault, file), content=content, is_masked=is_masked)
        texts = {entry.subject: entry.record.text for entry in passages}
    else:
        tree.require_folder(path)
        raise IsAFolder(f"{path} is a folder, not a file.")
    vault.store.reads.add(caller.id, set(texts), vault.clock())
    return reply.model_copy(update={"memories": texts}) if request.with_memories else reply


@handles(MEMORY_PATHS)
def memory_paths(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> MemoryPathsReply:
    return MemoryPathsReply(
        paths=saved_memory_paths(vault, vault.store.workspace_id(request.workspace)).paths
    )


def _entries(tree: Tree, caller: Caller, folder: str, request: ListFilesRequest) -> Iterator[FileInfo]:
    def is_listed(path: str) -> bool:
        return request.recursive or dirname(path) == folder

    yield from (file_info(tree.vault, f) for f in tree.files_under(folder) if is_listed(state_of(f).path))
    yield from (FileInfo(path=p, kind=FileKind.FOLDER) for p in tree.folders_under(folder) if is_listed(p))
    if folder == ROOT:
        yield profile_of(profile_memories(tree.vault, caller, request.workspace)).file
