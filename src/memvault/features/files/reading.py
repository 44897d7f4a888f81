"""Listing, describing, reading and searching files, and making `/profile.md`.

The profile is current memory, as far as the caller may read it, with a citation for each line. A search is
recall's gate and ranking, over the passages under one path.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from posixpath import dirname

import numpy as np

from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.revocations import RevokedWords
from memvault.core.memory.views import open_viewer
from memvault.core.recall.api import QueryRequest
from memvault.core.recall.context import query_models
from memvault.core.recall.filters import Filter
from memvault.core.recall.recall import query
from memvault.core.search.gate import Allowed, newest_first
from memvault.core.search.index import vector_model_of
from memvault.core.search.ranking import rank
from memvault.core.search.segment import direction
from memvault.core.search.signals import EmbedQuery
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.agents import quoted
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, id_number
from memvault.domain.files import PROFILE, PROFILE_MARK, ROOT, IsAFolder, plain_path
from memvault.domain.forgetting import Purge
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import WorkspaceRequest
from memvault.domain.query import Query
from memvault.features.files import api
from memvault.features.files.api import (
    FileContent,
    FileInfo,
    FileKind,
    FileListing,
    FileMatch,
    Matches,
    MemoryPathsReply,
)
from memvault.features.files.masking import shown
from memvault.features.files.tree import FileTree, file_info, saved_memory_paths, state_of
from memvault.text.prose import stems

CLAIMS_MAX = 100
PASSAGES_MAX = 20
LINE_CHARS_MAX = 320

LINES_EMBEDDED_MAX = 40


def profile_memories(vault: OpenVault, caller: Caller, workspace: str) -> list[MemoryView]:
    """The newest claims, then the newest passages."""
    claims = query(vault, caller, QueryRequest(workspace=workspace, query=Query.select(limit=CLAIMS_MAX)))
    viewer = open_viewer(vault, caller.contract.for_use(None), workspace)
    allowed = viewer.gate.allow(viewer.position, viewer.as_of)
    positions = newest_first(allowed, unserved=False, words=None, source_id=None)
    entries = (vault.ledger.at(Memory, int(position)) for position in positions)
    fit = Filter(viewer, caller.contract.checks_of(None).statuses)
    views = (viewer.view(entry) for entry in entries if entry and fit.passes(entry))
    return [*claims.results, *islice((v for v in views if v.status is Freshness.FRESH), PASSAGES_MAX)]


def profile_of(memories: Sequence[MemoryView]) -> FileContent:
    content = PROFILE_MARK + "".join(f"{line}\n" for line in _lines(memories)).encode()
    info = FileInfo(
        path=PROFILE,
        kind=FileKind.FILE,
        size_bytes=len(content),
        modified_at=max((memory.recorded_at for memory in memories), default=None),
        sha256=hashlib.sha256(content).hexdigest(),
        read_only=True,
    )
    return FileContent(file=info, content=content)


def _lines(memories: Sequence[MemoryView]) -> Iterator[str]:
    sections = defaultdict(list)
    for memory in memories:
        sections[f"Claims: {memory.claim.type}" if memory.claim else "Recently noted"].append(memory)
    yield "# Profile"
    if not sections:
        yield "\nNothing is remembered here yet."
    for heading in sorted(sections):
        yield f"\n## {heading}\n"
        yield from map(_line, sections[heading])


def _line(memory: MemoryView) -> str:
    citation = memory.citations[0]
    notes = (
        memory.speaker and f"said by {quoted(memory.speaker)}",
        quoted(", ".join(filter(None, (citation.source, str(citation.locator))))),
        memory.status is not Freshness.FRESH and memory.status,
    )
    return f"- {quoted(memory.text, LINE_CHARS_MAX)} ({'; '.join(str(n) for n in notes if n)}) [{memory.id}]"


@handles(api.LIST_FILES)
def list_files(vault: OpenVault, caller: Caller, request: api.ListFilesRequest) -> FileListing:
    tree, folder = FileTree(vault, caller.contract, request.workspace), plain_path(request.path)
    tree.require_folder(folder)
    entries = [] if tree.whole.through == request.unless_position else _entries(tree, caller, folder, request)
    return FileListing(
        entries=tuple(sorted(entries, key=attrgetter("path"))),
        position=tree.whole.through,
        last_purge=vault.ledger.last_of_kind(Purge, tree.workspace),
    )


@handles(api.STAT_FILE)
def stat_file(vault: OpenVault, caller: Caller, request: api.PathRequest) -> FileInfo:
    tree, path = FileTree(vault, caller.contract, request.workspace), plain_path(request.path)
    if path == PROFILE:
        return profile_of(profile_memories(vault, caller, request.workspace)).file
    if file := tree.file(path):
        return file_info(vault, file)
    tree.require_folder(path)
    return FileInfo(path=path, kind=FileKind.FOLDER)


@handles(api.READ_FILE)
def read_file(vault: OpenVault, caller: Caller, request: api.ReadFileRequest) -> FileContent:
    tree, path = FileTree(vault, caller.contract, request.workspace), plain_path(request.path)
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


@handles(api.MEMORY_PATHS)
def memory_paths(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> MemoryPathsReply:
    return MemoryPathsReply(
        paths=saved_memory_paths(vault, vault.store.workspace_id(request.workspace)).paths
    )


def _entries(
    tree: FileTree, caller: Caller, folder: str, request: api.ListFilesRequest
) -> Iterator[FileInfo]:
    def is_listed(path: str) -> bool:
        return request.recursive or dirname(path) == folder

    yield from (file_info(tree.vault, f) for f in tree.files_under(folder) if is_listed(state_of(f).path))
    yield from (FileInfo(path=p, kind=FileKind.FOLDER) for p in tree.folders_under(folder) if is_listed(p))
    if folder == ROOT:
        yield profile_of(profile_memories(tree.vault, caller, request.workspace)).file


@handles(api.SEARCH_FILES)
def search_files(vault: OpenVault, caller: Caller, request: api.SearchFilesRequest) -> Matches:
    tree, path = FileTree(vault, caller.contract, request.workspace), plain_path(request.path)
    files = [] if path == PROFILE else tree.files_at(path)
    paths = {file.subject: state_of(file).path for file in files if state_of(file).is_memory}
    if not paths:
        return Matches(matches=(), notices=(f"No file at {path} is memory, and only those are searched.",))
    viewer = open_viewer(vault, tree.contract, request.workspace)
    claims = claims_in(vault, tree.workspace).claims
    allowed = _passages_of(viewer.gate.allow(viewer.position, viewer.as_of), list(paths), list(claims))
    models = query_models(vault, vector_model_of(vault, tree.workspace))
    # It folds no duplicates: one in another file is a match of its own.
    fit, embed = Filter(viewer, tree.contract.checks_of(None).statuses), models.embed
    ranking = fit.ranked(
        allowed, request.limit, lambda among, n: rank(among, request.query, embed, n)
    ).ranking
    found = ((vault.ledger.at(Memory, hit.position), hit.score) for hit in ranking.hits)
    matches = [
        _match(entry, score, paths, request.query, embed, viewer.revoked) for entry, score in found if entry
    ]
    vault.store.reads.add(caller.id, {match.memory_id for match in matches}, vault.clock())
    return Matches(matches=tuple(matches), notices=models.notices)


def _match(
    entry: Entry[Memory],
    score: float,
    paths: Mapping[str, str],
    query: str,
    embed: EmbedQuery,
    revoked: RevokedWords,
) -> FileMatch:
    evidence, lines = entry.record.evidence[0], entry.record.text.split("\n")
    locator, nearest = evidence.locator, _nearest_line(lines, query, embed)
    return FileMatch(
        path=paths[evidence.source],
        line=min(locator.lines[0] + nearest, locator.lines[1]) if locator.lines else locator.page or 1,
        text=lines[nearest],
        passage=entry.record.text,
        locator=revoked.shown_locator(locator),
        memory_id=entry.subject,
        score=score,
    )


def _passages_of(allowed: Allowed, sources: Sequence[str], claims: Sequence[str]) -> Allowed:
    if not allowed.count:
        return allowed
    memories = allowed.corpus.memories
    of_sources = np.isin(memories.source, np.array(list(map(id_number, sources)), np.uint64))
    is_claim = np.isin(memories.memory, np.array(list(map(id_number, claims)), np.uint64))
    return allowed.only(memories.position[of_sources & ~is_claim].tolist())


def _nearest_line(lines: Sequence[str], query: str, embed: EmbedQuery) -> int:
    """By meaning. Without a model, or among too many lines, by the words that they share."""
    filled, asked = [index for index, line in enumerate(lines) if line.strip()], embed(query)
    if asked is None or not 1 < len(filled) <= LINES_EMBEDDED_MAX:
        return max(filled, key=lambda index: len(stems(query) & stems(lines[index])))
    return max(filled, key=lambda index: direction(asked) @ direction(embed(lines[index]) or asked))
