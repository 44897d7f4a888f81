"""The pages of an export, each at the position that it started from. The vault keeps nothing about it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from memvault.core.sources.masked_snapshots import without_secrets
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning, look_for_damage
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import Claim, cited_snapshot
from memvault.domain.clock import from_micros
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, R
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.domain.kinds import CARRIED, LEFT_OUT
from memvault.domain.memory import Memory
from memvault.domain.operation import Request
from memvault.domain.recovery import LeftOut
from memvault.domain.source import Snapshot, Source
from memvault.errors import Damaged, InvalidInput, NewerFormat, NotFound, Unavailable
from memvault.features.export import api
from memvault.features.export.api import (
    PAGE_ENTRIES,
    PIECE_BYTES,
    Absence,
    ExportedCitation,
    ExportedEntry,
    ExportedMemory,
    ExportedSnapshot,
    ExportedSource,
    IdKeys,
    Manifest,
    VaultState,
    WaitingJob,
)
from memvault.features.export.pseudonyms import Pseudonyms, tombstones_of_forgotten_places
from memvault.store.chain import Header
from memvault.store.keyring import NAMES, SNAPSHOT_NAMES
from memvault.store.markers import stated_zone
from memvault.store.rows import kinds_after, plain_rows, unfinished_jobs


def _reading_bytes(vault: OpenVault, source: str, sha256: str, reader: str, *, with_secrets: bool) -> bytes:
    reading = vault.store.snapshots.reading(source, sha256, reader)
    reading = reading if with_secrets else without_secrets(reading)
    return f"{reading.model_dump_json(exclude_none=True)}\n".encode()


class SourceDescriber:
    """Gives sources and memories as they stand at one position, in the form that an export shows them."""

    def __init__(self, vault: OpenVault, request: api.ContentRequest) -> None:
        self._vault = vault
        self._ledger = vault.ledger
        self._position = request.entries
        self._with_secrets = request.with_secrets
        self._pseudonyms = Pseudonyms(vault, request)
        self._damaged = vault.store.snapshots.damaged_snapshots()
        self._sources: dict[str, Source | None] = {}

    def source(self, first: Entry[Source]) -> ExportedSource:
        passages = sorted(self._ledger.children(Memory, first.subject, self._position), key=_reading_order)
        snapshots = self._ledger.children(Snapshot, first.subject, self._position)
        described = (self._snapshot(first.subject, e) for e in snapshots if e.subject not in self._damaged)
        return ExportedSource(
            id=first.subject,
            source=self._pseudonyms.record(self._latest(first).record, first.subject),
            snapshots=tuple({each.sha256: each for each in described}.values()),  # Masks can make two alike.
            passages=tuple(map(self._memory, passages)),
        )

    def claim(self, first: Entry[Claim]) -> ExportedMemory:
        return self._memory(self._latest(first))

    def _snapshot(self, source: str, entry: Entry[Snapshot]) -> ExportedSnapshot:
        sha256, versions = entry.record.sha256, self._ledger.history(Snapshot, entry.subject, self._position)
        readings = {
            reader: hashlib.sha256(
                _reading_bytes(self._vault, source, sha256, reader, with_secrets=self._with_secrets)
            ).hexdigest()
            for reader in sorted({version.record.reader for version in versions})
        }
        if masked := self._pseudonyms.masked(entry.subject):
            return ExportedSnapshot(
                sha256=masked.sha256, format=masked.format, readings=readings, stored_as=sha256
            )
        return ExportedSnapshot(sha256=sha256, format=entry.record.format, readings=readings)

    def _memory(self, entry: Entry[Memory]) -> ExportedMemory:
        memory = entry.record
        cited = [(each, source) for each in memory.evidence if (source := self._source(each.source))]
        return ExportedMemory(
            **memory.model_dump(include=set(ExportedMemory.model_fields)),
            id=entry.subject,
            kind="claim" if isinstance(memory, Claim) else "passage",
            recorded_at=entry.recorded_at,
            marks=_marks(memory, [source for _, source in cited]),
            citations=tuple(
                ExportedCitation(
                    source=source.label,
                    source_id=evidence.source,
                    snapshot=self._pseudonyms.sha256(
                        evidence.source, cited_snapshot(memory, evidence, source)
                    ),
                    locator=self._pseudonyms.record(evidence.locator),
                    quotes=tuple(memory.quotes(evidence)),
                )
                for evidence, source in cited
            ),
        )

    def _source(self, source_id: str) -> Source | None:
        if source_id not in self._sources:
            entry = self._ledger.latest(Source, source_id, self._position)
            self._sources[source_id] = entry.record if entry else None
        return self._sources[source_id]

    def _latest(self, first: Entry[R]) -> Entry[R]:
        return self._ledger.latest(type(first.record), first.subject, self._position) or first


def _reading_order(entry: Entry[Memory]) -> tuple[bool, int, tuple[int, int]]:
    locator = entry.record.evidence[0].locator
    return not entry.record.in_source, locator.page or 0, locator.lines or (0, 0)


def _marks(memory: Memory, sources: list[Source]) -> tuple[str, ...]:
    claim = memory if isinstance(memory, Claim) else None
    marks = {
        "withdrawn": memory.withdrawal,
        "gone_from_source": not memory.in_source,
        "source_revoked": any(source.revoked for source in sources),
        "quotes_revoked": claim and claim.quotes_revoked,
        "superseded": claim and claim.superseded_by,
        "merged": claim and claim.merged_into,
        "disputed": claim and any(dispute.ends_at is None for dispute in claim.disputes),
    }
    return (*map(str, memory.conditions), *(mark for mark, applies in marks.items() if applies))


@handles(api.START_EXPORT)
def start_export(vault: OpenVault, caller: Caller, request: Request) -> api.ExportStart:
    look_for_damage(vault)  # First, so that every page leaves out the same.
    with vault.store.database.writing():  # So that the jobs are those of this position.
        if not vault.ledger.head_is_signed():
            raise Damaged("The end of the ledger was altered, and is not exported. Run `memvault verify`.")
        return api.ExportStart(
            entries=vault.ledger.head().position,
            public_key=vault.store.signer.public_key,
            workspaces=tuple(sorted(workspace_names(vault).values())),
            state=_state_of(vault),
            damage=damage_warning(vault),
            bars=tombstones_of_forgotten_places(vault),
        )


@handles(api.EXPORT_ENTRIES)
def export_entries(vault: OpenVault, caller: Caller, request: api.PageRequest) -> api.EntriesPage:
    with _pinned(vault, request):
        rows = plain_rows(vault.store, request.after, min(request.after + PAGE_ENTRIES, request.entries))
        pseudonyms = Pseudonyms(vault, request)
        return api.EntriesPage(entries=tuple(_exported(pseudonyms, *row) for row in rows))


@handles(api.EXPORT_SOURCES)
def export_sources(vault: OpenVault, caller: Caller, request: api.WorkspacePageRequest) -> api.SourcesPage:
    workspace, describer = vault.store.workspace_id(request.workspace), SourceDescriber(vault, request)
    sources, size = [], 0
    with _pinned(vault, request):
        for first in vault.ledger.first_versions(Source, workspace, request.entries, request.after):
            sources.append(describer.source(first))
            size += 1 + len(sources[-1].passages)
            if size >= PAGE_ENTRIES:
                return api.SourcesPage(sources=tuple(sources), next=first.position)
        return api.SourcesPage(sources=tuple(sources), next=None)


@handles(api.EXPORT_CLAIMS)
def export_claims(vault: OpenVault, caller: Caller, request: api.WorkspacePageRequest) -> api.ClaimsPage:
    workspace = vault.store.workspace_id(request.workspace)
    with _pinned(vault, request):
        firsts = vault.ledger.first_versions(Claim, workspace, request.entries, request.after)
        page = list(islice(firsts, PAGE_ENTRIES))
        return api.ClaimsPage(
            claims=tuple(map(SourceDescriber(vault, request).claim, page)),
            next=page[-1].position if len(page) == PAGE_ENTRIES else None,
        )


@handles(api.EXPORT_PIECE)
def export_piece(vault: OpenVault, caller: Caller, request: api.PieceRequest) -> api.SnapshotPiece:
    with _pinned(vault, request):
        pseudonyms = Pseudonyms(vault, request)
        snapshot = _stored_snapshot(vault, pseudonyms, request)
        source, sha256 = request.source, snapshot.record.sha256
        if request.reader:
            content = _reading_bytes(vault, source, sha256, request.reader, with_secrets=request.with_secrets)
        elif masked := pseudonyms.masked(snapshot.subject):
            content = masked.content
        else:
            content = vault.store.snapshots.original(source, sha256)
    end = request.offset + PIECE_BYTES
    return api.SnapshotPiece(content=content[request.offset : end], is_last=end >= len(content))


@handles(api.SIGN_EXPORT)
def sign_export(vault: OpenVault, caller: Caller, request: api.SignRequest) -> Manifest:
    signer = vault.store.signer
    with _pinned(vault, request):
        manifest = Manifest(**dict(request), public_key=signer.public_key)
        return manifest.model_copy(update={"signature": signer.sign(manifest.signed_bytes())})


def _stored_snapshot(vault: OpenVault, pseudonyms: Pseudonyms, request: api.PieceRequest) -> Entry[Snapshot]:
    """By its own SHA-256, or by that of its masked form."""
    if entry := vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(request.source, request.sha256)):
        return entry
    for entry in vault.ledger.children(Snapshot, request.source):
        if pseudonyms.sha256(request.source, entry.record.sha256) == request.sha256:
            return entry
    raise NotFound(f"The source {request.source} has no snapshot {request.sha256[:12]}.")


@contextmanager
def _pinned(vault: OpenVault, request: api.PinnedRequest) -> Iterator[None]:
    """A purge changes the past. It is looked for last, since it can also be why a read failed."""
    if request.entries > vault.ledger.head().position:
        raise InvalidInput("entries: the ledger is not that long.")
    try:
        yield
    finally:
        if Purge.entry_kind in kinds_after(vault.store, request.entries):
            raise Unavailable("Something was purged during the export, which is unfinished. Export again.")


def _exported(pseudonyms: Pseudonyms, header: Header, body: bytes | None) -> ExportedEntry:
    kind, record, absent = header.kind, None, None
    if kind in LEFT_OUT:
        absent = Absence.LEFT_OUT
        if body and kind == LeftOut.entry_kind:
            kind = LeftOut.model_validate_json(body).kind
    elif kind not in CARRIED:
        raise NewerFormat(f"This memvault cannot export entry {header.position}, a {kind!r}. Upgrade it.")
    elif body is None:
        absent = Absence.PURGED
    else:
        record = pseudonyms.body(header, body)
    header = pseudonyms.header(header, is_absent=record is None)
    return ExportedEntry(
        position=header.position,
        recorded_at=from_micros(header.recorded_at),
        kind=kind,
        subject=header.subject,
        workspace=header.workspace,
        parent=header.parent,
        record=record,
        absent=absent,
    )


def _state_of(vault: OpenVault) -> VaultState:
    store = vault.store
    names, snapshots = (store.keyring.naming_key(each).material.hex() for each in (NAMES, SNAPSHOT_NAMES))
    return VaultState(
        id_keys=IdKeys(names=names, snapshots=snapshots),
        embedder=vault.vector_model(),
        journal_zone=stated_zone(store.markers),
        paused=tuple(filter(store.jobs.is_paused, JobKind)),
        jobs=tuple(
            WaitingJob(**job._asdict())
            for job in unfinished_jobs(store)
            if job.kind != JobKind.CLEAN_UP  # The copies that it clears are this vault's.
        ),
    )
