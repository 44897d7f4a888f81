"""Committing staged files: each becomes a source's new snapshot, and its passages."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from memvault.core.memory.extraction import is_unextracted, schedule_extraction
from memvault.core.memory.passages import (
    masked_passages,
    passage_memories,
    record_passages,
    record_snapshot,
    standing_passages,
)
from memvault.core.memory.revocations import kept_for_file, with_kept_revocations
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.api import (
    COMMIT,
    AbsentFile,
    CommitReply,
    CommitRequest,
    CommittedFile,
    FileOutcome,
    StagedFile,
)
from memvault.core.sources.blanking import StandIn, blanked_file
from memvault.core.sources.classifying import Classification, classify_import
from memvault.core.sources.lookalikes import Lookalikes
from memvault.core.sources.tombstones import lift, screen, standing_tombstones
from memvault.core.vault.dispatch import handles
from memvault.core.vault.projections import after_withholding
from memvault.core.vault.provider import may_send
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.forgetting import Tombstone
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.reading import Format, Reading, format_of
from memvault.domain.source import Snapshot, Source, SourceKind, SourceState
from memvault.errors import Damaged, InvalidInput, NotFound
from memvault.store.staging import Staged
from memvault.text.secrets.finding import mask_secrets

_OVERTAKEN = CommittedFile(outcome=FileOutcome.OVERTAKEN)
_WITHHELD = CommittedFile(outcome=FileOutcome.WITHHELD)
"""Imported afresh, it would lose whatever revocation or restriction the damaged entry holds."""


@dataclass(frozen=True)
class Arrival:
    """What committing one file would write."""

    id: str
    place: str
    known: Entry[Source] | None
    source: Source
    reading: Reading
    staged: Staged | None
    """Absent when the vault has these bytes, and their reading, already."""
    reasons: tuple[str, ...]
    """Why it is withheld more than its own label and front matter say."""
    blanked: StandIn | None = None
    """What is kept of it, if it holds forgotten words."""
    lifted: frozenset[str] = frozenset()
    """The tombstones of words that the owner lets in with it."""

    def passages(self, now: datetime) -> list[Memory]:
        titles = titles_of(self.source, self.reading)
        return passage_memories(
            self.reading, source=self.id, snapshot=self.source.snapshot, titles=titles, now=now
        )


@handles(COMMIT)
def commit(vault: OpenVault, caller: Caller, request: CommitRequest) -> CommitReply:
    require_a_provider(vault, request)
    with vault.ledger.writing("commit", request.workspace, request.idempotency_key) as write:
        if write.is_repeat:
            arrivals = arrivals_of(vault, request)
            return CommitReply(
                files=tuple(each if isinstance(each, CommittedFile) else _OVERTAKEN for each in arrivals)
            )
        lookalikes = _lookalikes(vault, request)
        with memory_writer(
            vault, write, ensure_workspace(vault, write, request.workspace), Priority.IMPORT
        ) as writer:
            outcomes = tuple(
                _commit_file(writer, caller, request, file, lookalikes) for file in request.files
            )
            for absent in request.absent:
                _mark_absent(writer, request, absent)
            committed = [
                each.source_id
                for each in outcomes
                if each.source_id and each.outcome is FileOutcome.COMMITTED
            ]
            passages = [passage for source_id in committed for passage in _to_extract(vault, source_id)]
            schedule_extraction(vault, writer.workspace, passages, Priority.BACKLOG)
    for file in request.files:
        vault.store.staging.discard(file.sha256, file.format)
    vault.work_waiting.set()
    if any(_is_newly_restricted(vault, source_id) for source_id in committed):
        after_withholding(vault)
    return CommitReply(files=outcomes)


def _is_newly_restricted(vault: OpenVault, source_id: str) -> bool:
    now = vault.ledger.latest(Source, source_id)
    if now is None or now.record.sensitivity is not Sensitivity.RESTRICTED:
        return False
    before = vault.ledger.latest(Source, source_id, now.position - 1)
    return before is not None and before.record.sensitivity is not Sensitivity.RESTRICTED


def _commit_file(
    writer: MemoryWriter, caller: Caller, request: CommitRequest, file: StagedFile, lookalikes: Lookalikes
) -> CommittedFile:
    arrival = _arrival_of(writer.vault, request, file, lookalikes)
    if isinstance(arrival, CommittedFile):
        return arrival
    own = {entry.subject for entry in tombstones_on(writer.vault, writer.workspace, file)}
    lift(writer.write, writer.workspace, own | arrival.lifted)
    known = arrival.known.record if arrival.known else None
    entry = writer.write.append(arrival.id, arrival.source, workspace=writer.workspace, parent=arrival.place)
    if arrival.staged:
        snapshot = Snapshot(
            sha256=arrival.source.snapshot,
            size_bytes=len(arrival.staged.content),
            format=arrival.blanked.format if arrival.blanked else file.format,
            reader=arrival.reading.reader,
            previous=known.snapshot if known else None,
            label=arrival.source.label,
            owner=request.provenance.owner or caller.name,
            reason=request.provenance.reason,
            import_id=request.import_id,
            warnings=arrival.reading.warnings,
        )
        record_snapshot(writer.vault, writer.write, entry, snapshot, arrival.staged)
    if known and standing_of(known) != standing_of(arrival.source):
        writer.source_changed_state(entry)
    passages = with_kept_revocations(writer.vault, writer.workspace, arrival.passages(writer.write.now))
    added, ended = record_passages(writer, arrival.id, passages)
    return CommittedFile(
        outcome=FileOutcome.COMMITTED, source_id=arrival.id, passages_added=len(added), passages_ended=ended
    )


def arrivals_of(vault: OpenVault, request: CommitRequest) -> list[Arrival | CommittedFile]:
    lookalikes = _lookalikes(vault, request)
    return [_arrival_of(vault, request, file, lookalikes) for file in request.files]


def _lookalikes(vault: OpenVault, request: CommitRequest) -> Lookalikes:
    return Lookalikes(vault, vault.store.workspace_id(request.workspace), request.import_id)


def _arrival_of(
    vault: OpenVault, request: CommitRequest, file: StagedFile, lookalikes: Lookalikes
) -> Arrival | CommittedFile:
    """Or the outcome, where there is nothing to write."""
    workspace = vault.store.workspace_id(request.workspace)
    if not request.provenance.let_in and tombstones_on(vault, workspace, file):
        return CommittedFile(outcome=FileOutcome.FORGOTTEN)
    place = _place(vault, workspace, file)
    if any(vault.ledger.is_withheld(Source, each) for each in vault.ledger.subjects_under(Source, place)):
        return _WITHHELD
    occupant = next(vault.ledger.children(Source, place), None)
    known = _known_source(vault, workspace, file.source_id) if file.source_id else occupant
    reading = _stored_reading(vault, known, file) if known and not file.reread else None
    staged = None if reading else vault.store.staging.get(file.sha256, file.format)
    reading = staged.reading if staged else reading
    if reading is None:
        return CommittedFile(outcome=FileOutcome.NOT_STAGED)
    blanked, screening = None, screen(vault, workspace, file.label, reading)
    if staged and screening.found and not request.provenance.let_in:
        if screening.is_forgotten_file and known is None:
            return CommittedFile(outcome=FileOutcome.FORGOTTEN)
        blanked = blanked_file(reading, file.format, screening.found)
        file, reading = file.model_copy(update={"sha256": blanked.sha256}), blanked.staged.reading
        staged = None if known and not file.reread and _stored_reading(vault, known, file) else blanked.staged
    kind = request.provenance.kind or (known.record.kind if known else SourceKind.FILE)
    classes = classify_import(vault, file, kind, request.provenance, known, reading, lookalikes)
    source = _describe_source(request, file, kind, known.record if known else None, reading, classes)
    texts = (text for _, text in masked_passages(reading))
    for kept in () if known else kept_for_file(vault, workspace, place, texts):
        source = kept.applied_to(source)
    if known and source == known.record and staged is None:
        return CommittedFile(outcome=FileOutcome.UNCHANGED, source_id=known.subject)
    if known and (known.position != file.source_version or occupant not in (None, known)):
        return _OVERTAKEN
    if known and _has_withheld_passages(vault, known):
        return _WITHHELD
    source_id = known.subject if known else new_id(IdKind.SOURCE)
    lifted = frozenset(screening.tombstones if request.provenance.let_in else ())
    return Arrival(source_id, place, known, source, reading, staged, classes.reasons, blanked, lifted)


def _has_withheld_passages(vault: OpenVault, source: Entry[Source]) -> bool:
    withheld = vault.store.damage.findings().withheld
    return bool(withheld) and not withheld.keys().isdisjoint(
        vault.ledger.subjects_under(Memory, source.subject)
    )


def _place(vault: OpenVault, workspace: str, file: StagedFile) -> str:
    return vault.store.id_for(IdKind.PLACE, workspace, file.client or "", file.origin_id or file.location)


def tombstones_on(vault: OpenVault, workspace: str, file: StagedFile) -> list[Entry[Tombstone]]:
    return standing_tombstones(vault, workspace, _place(vault, workspace, file), file.sha256)


def standing_of(source: Source) -> tuple[object, ...]:
    return source.missing_since, source.revoked, source.sensitivity, source.domain, source.reliability


def _stored_reading(vault: OpenVault, known: Entry[Source], file: StagedFile) -> Reading | None:
    snapshot = vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(known.subject, file.sha256))
    if snapshot is None or (known.record.snapshot, known.record.format) != (file.sha256, file.format):
        return None
    try:
        return vault.store.snapshots.reading(known.subject, file.sha256, snapshot.record.reader)
    except Damaged:  # The client sends the file again, and that mends it.
        return None


def _known_source(vault: OpenVault, workspace: str, source_id: str) -> Entry[Source]:
    entry = vault.ledger.latest(Source, source_id)
    if entry is None or entry.workspace != workspace:
        raise NotFound(f"This workspace has no source {source_id}. Make the plan again.")
    return entry


def _describe_source(
    request: CommitRequest,
    file: StagedFile,
    kind: SourceKind,
    known: Source | None,
    reading: Reading,
    classes: Classification,
) -> Source:
    given = request.provenance
    former_clients = known.former_clients if known else ()
    if known and known.client and known.client != file.client:
        former_clients = (*former_clients, known.client)
    return Source(
        kind=kind,
        label=mask_secrets(file.label),
        location=file.location,
        origin_id=file.origin_id,
        client=file.client,
        former_clients=former_clients,
        root=file.root,
        aliases=file.aliases,
        snapshot=file.sha256,
        format=file.format,
        **classes.fields,
        extract=bool(known and known.extract) if given.extract is None else given.extract,
        on_hold=bool(known and known.on_hold),
        tags=reading.tags,
        links=reading.links,
    )


def _mark_absent(writer: MemoryWriter, request: CommitRequest, absent: AbsentFile) -> None:
    entry = _known_source(writer.vault, writer.workspace, absent.source_id)
    source = entry.record.classified(request.provenance)
    if source.state is not SourceState.MISSING:  # Being out of reach does not bring a deleted file back.
        missing_since = writer.write.now if absent.state is SourceState.MISSING else None
        source = source.but(state=absent.state, state_reason=absent.reason, missing_since=missing_since)
    if source != entry.record and entry.position == absent.source_version:
        writer.source_changed_state(writer.write.revise(entry, source))


def _to_extract(vault: OpenVault, source_id: str) -> list[Entry[Memory]]:
    source = vault.ledger.latest(Source, source_id)
    if source is None or not source.record.extract or not may_send(vault, source.record.sensitivity):
        return []
    return [passage for passage in standing_passages(vault, source_id) if is_unextracted(vault, passage)]


def require_a_provider(vault: OpenVault, request: CommitRequest) -> None:
    if request.provenance.extract and vault.provider is None:
        raise InvalidInput("extract: no provider is set. Choose one with the setting `provider.kind`.")


def titles_of(source: Source, reading: Reading) -> tuple[str, ...]:
    """A note's file name is often its only title. A conversation's says nothing about one message."""
    if source.format is Format.CONVERSATION:
        return ()
    name = PurePosixPath(source.label)
    while format_of(name):
        name = name.with_suffix("")
    if not reading.title:
        return (name.name,)
    return (
        (reading.title,) if name.name.casefold() in reading.title.casefold() else (name.name, reading.title)
    )
