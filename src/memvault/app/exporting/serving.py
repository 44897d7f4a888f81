"""The pages of an export, each at the position that it started from. The vault keeps nothing about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from memvault.app.damage import damage_warning, look_for_damage
from memvault.app.dispatch import handles
from memvault.app.exporting.describing import Describer, reading_bytes
from memvault.app.exporting.kinds import CARRIED, LEFT_OUT
from memvault.app.exporting.pseudonyms import Pseudonyms, bars_on_forgotten_places
from memvault.app.exporting.state import state_of
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.claim import Claim
from memvault.domain.clock import from_micros
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.errors import Damaged, InvalidInput, NewerFormat, NotFound, Unavailable
from memvault.domain.exporting import LeftOut
from memvault.domain.forgetting import Purge
from memvault.domain.source import Snapshot, Source
from memvault.protocol import exporting
from memvault.protocol.base import Request
from memvault.protocol.exporting import PAGE_ENTRIES, PIECE_BYTES, Absence, ExportedEntry, Manifest
from memvault.store.chain import Header
from memvault.store.transfer import kinds_after, plain_rows


@handles(exporting.START_EXPORT)
def start_export(vault: OpenVault, caller: Caller, request: Request) -> exporting.ExportStart:
    look_for_damage(vault)  # First, so that every page leaves out the same.
    with vault.store.database.writing():  # So that the jobs are those of this position.
        if not vault.ledger.head_is_signed():
            raise Damaged("The end of the ledger was altered, and is not exported. Run `memvault verify`.")
        return exporting.ExportStart(
            entries=vault.ledger.head().position,
            public_key=vault.store.signer.public_key,
            workspaces=tuple(sorted(workspace_names(vault).values())),
            state=state_of(vault),
            damage=damage_warning(vault),
            bars=bars_on_forgotten_places(vault),
        )


@handles(exporting.EXPORT_ENTRIES)
def export_entries(vault: OpenVault, caller: Caller, request: exporting.PageRequest) -> exporting.EntriesPage:
    with _pinned(vault, request):
        rows = plain_rows(vault.store, request.after, min(request.after + PAGE_ENTRIES, request.entries))
        pseudonyms = Pseudonyms(vault, request)
        return exporting.EntriesPage(entries=tuple(_exported(pseudonyms, *row) for row in rows))


@handles(exporting.EXPORT_SOURCES)
def export_sources(
    vault: OpenVault, caller: Caller, request: exporting.WorkspacePageRequest
) -> exporting.SourcesPage:
    workspace, describer = vault.store.workspace_id(request.workspace), Describer(vault, request)
    sources, size = [], 0
    with _pinned(vault, request):
        for first in vault.ledger.first_versions(Source, workspace, request.entries, request.after):
            sources.append(describer.source(first))
            size += 1 + len(sources[-1].passages)
            if size >= PAGE_ENTRIES:
                return exporting.SourcesPage(sources=tuple(sources), next=first.position)
        return exporting.SourcesPage(sources=tuple(sources), next=None)


@handles(exporting.EXPORT_CLAIMS)
def export_claims(
    vault: OpenVault, caller: Caller, request: exporting.WorkspacePageRequest
) -> exporting.ClaimsPage:
    workspace = vault.store.workspace_id(request.workspace)
    with _pinned(vault, request):
        firsts = vault.ledger.first_versions(Claim, workspace, request.entries, request.after)
        page = list(islice(firsts, PAGE_ENTRIES))
        return exporting.ClaimsPage(
            claims=tuple(map(Describer(vault, request).claim, page)),
            next=page[-1].position if len(page) == PAGE_ENTRIES else None,
        )


@handles(exporting.EXPORT_PIECE)
def export_piece(vault: OpenVault, caller: Caller, request: exporting.PieceRequest) -> exporting.Piece:
    with _pinned(vault, request):
        pseudonyms = Pseudonyms(vault, request)
        snapshot = _stored_snapshot(vault, pseudonyms, request)
        source, sha256 = request.source, snapshot.record.sha256
        if request.reader:
            content = reading_bytes(vault, source, sha256, request.reader, with_secrets=request.with_secrets)
        elif masked := pseudonyms.masked(snapshot.subject):
            content = masked.content
        else:
            content = vault.store.snapshots.original(source, sha256)
    end = request.offset + PIECE_BYTES
    return exporting.Piece(content=content[request.offset : end], is_last=end >= len(content))


@handles(exporting.SIGN_EXPORT)
def sign_export(vault: OpenVault, caller: Caller, request: exporting.SignRequest) -> Manifest:
    signer = vault.store.signer
    with _pinned(vault, request):
        manifest = Manifest(**dict(request), public_key=signer.public_key)
        return manifest.model_copy(update={"signature": signer.sign(manifest.signed_bytes())})


def _stored_snapshot(
    vault: OpenVault, pseudonyms: Pseudonyms, request: exporting.PieceRequest
) -> Entry[Snapshot]:
    """By its own SHA-256, or by that of its masked form."""
    if entry := vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(request.source, request.sha256)):
        return entry
    for entry in vault.ledger.children(Snapshot, request.source):
        if pseudonyms.sha256(request.source, entry.record.sha256) == request.sha256:
            return entry
    raise NotFound(f"The source {request.source} has no snapshot {request.sha256[:12]}.")


@contextmanager
def _pinned(vault: OpenVault, request: exporting.PinnedRequest) -> Iterator[None]:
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
