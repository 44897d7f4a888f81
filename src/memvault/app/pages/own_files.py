"""A file that the owner puts among the pages is a source like any imported one. It is never rewritten."""

from pathlib import PurePosixPath
from urllib.parse import quote

from memvault.app.dispatch import handles
from memvault.app.importing import commit
from memvault.app.pages.projection import pages_of
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.errors import InvalidInput
from memvault.domain.ids import IdKind, new_id
from memvault.domain.reading import format_of
from memvault.domain.source import Source
from memvault.projections.pages.places import workspace_folder_of
from memvault.protocol.importing import CommitRequest, FileOutcome, StagedFile
from memvault.protocol.pages import KEEP_FILE, Effect, KeepFileRequest, Taken, TakenReply


@handles(KEEP_FILE)
def keep_file(vault: OpenVault, caller: Caller, request: KeepFileRequest) -> TakenReply:
    path, workspace = request.path, pages_of(vault).workspace_of(request.path)
    file_format = format_of(PurePosixPath(path))
    if file_format is None:
        raise InvalidInput("path: it is not of a format that memvault reads.")
    known = _source_at(vault, workspace, path) or _source_at(vault, workspace, request.former_path)
    file = StagedFile(
        source_id=known.subject if known else None,
        source_version=known.position if known else None,
        location=_location(path),
        label=f"pages/{path.split('/', 2)[2] if workspace_folder_of(path) else path}",
        format=file_format,
        sha256=request.sha256,
    )
    committing = CommitRequest(workspace=workspace, import_id=new_id(IdKind.IMPORT), files=(file,))
    (result,) = commit(vault, caller, committing).files
    if result.outcome is FileOutcome.FORGOTTEN:
        return TakenReply(notices=("It was forgotten, so it is not read again. Delete the file.",))
    if result.source_id is None:
        raise InvalidInput("the vault changed while it was read")
    taken = Taken(path=path, effect=Effect.IMPORTED, workspace=workspace, id=result.source_id)
    return TakenReply(taken=(taken,) if result.outcome is FileOutcome.COMMITTED else ())


def _location(path: str) -> str:
    """The same in every folder of pages, so that a file that Git copies between them is one source."""
    return f"pages:{quote(path)}"


def _source_at(vault: OpenVault, workspace: str, path: str | None) -> Entry[Source] | None:
    if path is None:
        return None
    place = vault.store.id_for(IdKind.PLACE, vault.store.workspace_id(workspace), "", _location(path))
    return next(vault.ledger.children(Source, place), None)
