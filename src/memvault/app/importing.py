"""The vault's side of an import: staging a file, and committing staged files."""

import hashlib
from itertools import count, islice
from pathlib import PurePosixPath

from memvault.app.dispatch import handles
from memvault.app.recording import record_passages, record_snapshot
from memvault.app.vault import OpenVault
from memvault.app.workspaces import ensure_workspace
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry
from memvault.domain.errors import NotFound, TooLarge
from memvault.domain.ids import IdKind
from memvault.domain.job import Priority
from memvault.domain.passages import masked_passages, passage_memories
from memvault.domain.reading import Format, Reading, format_of
from memvault.domain.secrets import MASK, mask_secrets
from memvault.domain.source import Snapshot, Source, SourceKind, SourceState, default_reliability
from memvault.protocol.base import Reply, Request
from memvault.protocol.importing import (
    COMMIT,
    DISCARD,
    LIMITS,
    AbsentFile,
    CommitReply,
    CommitRequest,
    CommittedFile,
    DiscardRequest,
    FileOutcome,
    LimitsReply,
    Preview,
    SecretPreview,
    StagedFile,
)
from memvault.store.database import explained_storage_errors
from memvault.store.ledger import Write
from memvault.store.staging import Staged

SECRETS_SHOWN = 5
SECRET_LEAD_CHARS = 40


@handles(LIMITS)
def limits(vault: OpenVault, caller: Caller, request: Request) -> LimitsReply:
    vault.store.staging.discard_abandoned()  # Every import starts by asking for the limits.
    return LimitsReply(limits=vault.settings.limits)


def stage(vault: OpenVault, caller: Caller, content: bytes, file_format: Format) -> Preview:
    caller.contract.require(Right.MANAGE)
    if cause := vault.settings.limits.oversize(file_format, len(content)):
        raise TooLarge(cause)
    sha256 = hashlib.sha256(content).hexdigest()
    with explained_storage_errors():
        staged = vault.store.staging.get(sha256, file_format)
        if staged is None:
            staged = Staged(content, vault.sandbox.read(content, file_format))
            vault.store.staging.put(sha256, file_format, staged)
    return _preview(sha256, staged.reading)


@handles(DISCARD)
def discard(vault: OpenVault, caller: Caller, request: DiscardRequest) -> Reply:
    for file in request.files:
        vault.store.staging.discard(file.sha256, file.format)
    return Reply()


@handles(COMMIT)
def commit(vault: OpenVault, caller: Caller, request: CommitRequest) -> CommitReply:
    with vault.ledger.writing("commit", request.workspace, request.idempotency_key) as write:
        if write.is_repeat:
            return CommitReply(files=tuple(_repeated(vault, request, file) for file in request.files))
        workspace = ensure_workspace(vault, write, request.workspace)
        outcomes = tuple(_commit_file(vault, write, caller, request, file) for file in request.files)
        for absent in request.absent:
            _mark_absent(write, _known_source(vault, workspace, absent.source_id), absent)
    for file in request.files:
        vault.store.staging.discard(file.sha256, file.format)
    vault.work_waiting.set()
    return CommitReply(files=outcomes)


def _commit_file(
    vault: OpenVault, write: Write, caller: Caller, request: CommitRequest, file: StagedFile
) -> CommittedFile:
    workspace = vault.store.workspace_id(request.workspace)
    source_id, known = _identify(vault, workspace, file)
    staged = None
    if known and known.snapshot == file.sha256:
        reading = vault.store.snapshots.reading(source_id, file.sha256)
    elif staged := vault.store.staging.get(file.sha256, file.format):
        reading = staged.reading
    else:
        return CommittedFile(outcome=FileOutcome.NOT_STAGED)
    source = _describe_source(vault, request, file, known, reading)
    if source == known:
        return CommittedFile(outcome=FileOutcome.UNCHANGED, source_id=source_id)
    entry = write.append(source_id, source, workspace=workspace)
    if staged:
        snapshot = Snapshot(
            sha256=file.sha256,
            size_bytes=len(staged.content),
            format=file.format,
            reader=reading.reader,
            previous=known.snapshot if known else None,
            label=source.label,
            owner=request.provenance.owner or caller.name,
            reason=mask_secrets(request.provenance.reason or "") or None,
            import_id=request.import_id,
            warnings=reading.warnings,
        )
        record_snapshot(vault, write, entry, snapshot, staged)
    titles = _titles(source.label, file.format, reading)
    wanted = passage_memories(reading, source=source_id, snapshot=file.sha256, titles=titles, now=write.now)
    changes = record_passages(vault, write, entry, wanted, Priority.IMPORT)
    return CommittedFile(
        outcome=FileOutcome.COMMITTED,
        source_id=source_id,
        passages_added=len(changes.added),
        passages_ended=len(changes.ended),
    )


def _repeated(vault: OpenVault, request: CommitRequest, file: StagedFile) -> CommittedFile:
    source_id, known = _identify(vault, vault.store.workspace_id(request.workspace), file)
    if known and vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(source_id, file.sha256)):
        return CommittedFile(outcome=FileOutcome.UNCHANGED, source_id=source_id)
    return CommittedFile(outcome=FileOutcome.NOT_STAGED)


def _identify(vault: OpenVault, workspace: str, file: StagedFile) -> tuple[str, Source | None]:
    """A new file's id follows from its place, so that two imports at once make one source."""
    if file.source_id:
        return file.source_id, _known_source(vault, workspace, file.source_id).record
    for tenant in count():  # An earlier file at this place may have moved away with its id.
        source_id = vault.store.id_for(
            IdKind.SOURCE, workspace, file.client or "", file.location, str(tenant)
        )
        entry = vault.ledger.latest(Source, source_id)
        if entry is None or (entry.record.client, entry.record.location) == (file.client, file.location):
            break
    return source_id, entry.record if entry else None


def _known_source(vault: OpenVault, workspace: str, source_id: str) -> Entry[Source]:
    entry = vault.ledger.latest(Source, source_id)
    if entry is None or entry.workspace != workspace:
        raise NotFound(f"This workspace has no source {source_id}. Make the plan again.")
    return entry


def _describe_source(
    vault: OpenVault, request: CommitRequest, file: StagedFile, known: Source | None, reading: Reading
) -> Source:
    given = request.provenance
    kind = given.kind or (known.kind if known else SourceKind.FILE)
    former_clients = known.former_clients if known else ()
    if known and known.client and known.client != file.client:
        former_clients = (*former_clients, known.client)
    return Source(
        kind=kind,
        label=mask_secrets(file.label),
        location=file.location,
        client=file.client,
        former_clients=former_clients,
        root=file.root,
        snapshot=file.sha256,
        sensitivity=given.sensitivity or (known.sensitivity if known else vault.settings.default_sensitivity),
        reliability=default_reliability(kind, file.format),
        tags=reading.tags,
        links=reading.links,
    )


def _mark_absent(write: Write, entry: Entry[Source], absent: AbsentFile) -> None:
    source = entry.record
    if source.state is SourceState.MISSING:  # Being out of reach does not bring a deleted file back.
        return
    missing_since = write.now if absent.state is SourceState.MISSING else None
    marked = source.but(state=absent.state, state_reason=absent.reason, missing_since=missing_since)
    if marked != source:
        write.revise(entry, marked)


def _titles(label: str, file_format: Format, reading: Reading) -> tuple[str, ...]:
    """A note's file name is often its only title. A conversation's says nothing about one message."""
    if file_format is Format.CONVERSATION:
        return ()
    name = PurePosixPath(label)
    while format_of(name):
        name = name.with_suffix("")
    if not reading.title:
        return (name.name,)
    return (
        (reading.title,) if name.name.casefold() in reading.title.casefold() else (name.name, reading.title)
    )


def _preview(sha256: str, reading: Reading) -> Preview:
    passages = list(masked_passages(reading))
    masked = (item for item in passages if reading.secrets and MASK in item[1])
    shown = []
    for passage, text in islice(masked, SECRETS_SHOWN):
        kinds = (s.kind for s in reading.secrets if s.end > passage.start and s.start < passage.end)
        if kind := next(kinds, None):
            lead = text.partition(MASK)[0].rpartition("\n")[2][-SECRET_LEAD_CHARS:]
            shown.append(SecretPreview(kind=kind, where=str(passage.locator), masked=lead + MASK))
    return Preview(
        sha256=sha256,
        passages=len(passages),
        secret_count=len(reading.secrets),
        secrets=tuple(shown),
        warnings=reading.warnings,
    )
