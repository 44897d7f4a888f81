"""Writing a file: nothing purged comes back, and no version that the writer has not seen is replaced."""

from dataclasses import replace
from itertools import count

from memvault.core.sources.blanking import blanked_file
from memvault.core.sources.catalogue import sources_in
from memvault.core.sources.tombstones import lift, screen, standing_tombstones
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry
from memvault.domain.files import (
    EMPTY_SHA256,
    Author,
    Forgotten,
    IsAFolder,
    changeable_path,
    conflict_path,
    require_room,
)
from memvault.domain.job import Priority
from memvault.domain.source import Source
from memvault.errors import Forbidden
from memvault.features.files.api import WRITE_FILE, WriteFileRequest, WrittenFile
from memvault.features.files.feature import MOUNTED_MARKER
from memvault.features.files.masking import holds_masks, shown
from memvault.features.files.recording import Draft, Recorder, recording
from memvault.features.files.tree import Tree, file_info, state_of
from memvault.features.files.versions import Version

AWAITED_BYTES_MAX = 64_000
"""A larger file is embedded as an import is, so that no other write waits behind it."""


@handles(WRITE_FILE)
def write_file(vault: OpenVault, caller: Caller, request: WriteFileRequest) -> WrittenFile:
    path = changeable_path(request.path)
    require_room(len(request.content))
    version = Version.read(vault, path, request.content)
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


def _write(recorder: Recorder, request: WriteFileRequest, path: str, version: Version) -> Entry[Source]:
    tree, caller = recorder.tree, recorder.caller
    _require_unbarred(recorder, request, path, version)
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


def _drafted(recorder: Recorder, request: WriteFileRequest, path: str, version: Version) -> Draft:
    caller, present = recorder.caller, recorder.tree.file(path)
    speaker = caller.as_agent(request.workspace) if request.as_agent else caller
    was_executable = bool(present and state_of(present).executable)
    return Draft(
        path,
        version,
        Author.under(speaker.contract),
        caller.id,
        request.modified_at or recorder.writer.write.now,
        was_executable if request.executable is None else request.executable,
    )


def _origins(tree: Tree, request: WriteFileRequest, version: Version, held: str | None) -> tuple[Source, ...]:
    """What it is a copy of, or was edited from. A withheld one is left out: it would confirm a guess."""
    versions = {version.sha256, *(request.replaces or ())} - {held, EMPTY_SHA256}
    sources = (entry.record for entry in sources_in(tree.vault, tree.workspace).by_id.values())
    return tuple(source for source in sources if source.snapshot in versions and tree.permits(source))


def _free_conflict_path(tree: Tree, path: str, version: Version) -> str:
    """Named after its bytes, so that the same conflict twice leaves one copy, unless that was edited."""
    marks = (f"{version.sha256[:8]}{f'-{number}' if number else ''}" for number in count())
    paths = (conflict_path(path, mark) for mark in marks)
    return next(p for p in paths if not (there := tree.file(p)) or there.record.snapshot == version.sha256)


def _without_forgotten_words(
    recorder: Recorder, request: WriteFileRequest, path: str, version: Version
) -> Version:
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
    return Version(rest.sha256, rest.format, rest.staged)


def _require_unbarred(recorder: Recorder, request: WriteFileRequest, path: str, version: Version) -> None:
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
    is_late = seen is not None and any(bar.position > seen for bar in (*here, *inherited))
    if own or is_late:
        raise Forgotten(f"{path} holds what was purged, or was written on top of it.")
