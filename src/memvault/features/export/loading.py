"""Loading an export in one transaction, which commits only if the whole vault then verifies."""

import base64
import hashlib
import json
import shutil

from pydantic import ValidationError

from memvault.core.memory.takeaways import READ_BY_MARKER
from memvault.core.sources.tombstones import entomb_blanked_files
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import announce_restoration
from memvault.core.vault.policy import revise_policy
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import absent_records, verify
from memvault.domain.claim import Attestation, Candidate, Claim
from memvault.domain.clock import to_micros
from memvault.domain.contract import Caller, Token
from memvault.domain.entry import IdKind, Record, new_id
from memvault.domain.fields import describe_problems
from memvault.domain.forgetting import Purge, Tombstone
from memvault.domain.kinds import CARRIED, LEFT_OUT, OF_AN_EMPTY_VAULT
from memvault.domain.operation import Reply, Request
from memvault.domain.reading import Reading
from memvault.domain.recovery import GAP, LeftOut, Loaded, Loss
from memvault.domain.source import Snapshot
from memvault.errors import Damaged, Forbidden, InvalidInput
from memvault.features.backups.places import known_folders, pulled_copies, remember_copy, remember_folder
from memvault.features.backups.residence import note_new_ledger
from memvault.features.export import api
from memvault.features.export.api import (
    FRAME_LENGTH_BYTES,
    Absence,
    ExportedEntry,
    LoadReport,
    Manifest,
    VaultState,
)
from memvault.store.chain import Header
from memvault.store.keyring import NAMES, SNAPSHOT_NAMES, is_signed_by
from memvault.store.ledger import Write
from memvault.store.markers import note_covered, set_summary_zone
from memvault.store.masking import mask_stored
from memvault.store.rows import Rewriting, kinds_after
from memvault.store.sealing import Key
from memvault.store.staging import StagedExport
from memvault.store.store import SNAPSHOT_FOLDER


class LedgerCopy:
    """Writes uploaded entries at their own positions and times. Use it inside a write, on an empty vault."""

    def __init__(self, vault: OpenVault, manifest: Manifest, upload: StagedExport) -> None:
        self._vault = vault
        self._manifest = manifest
        self._upload = upload
        self._ledger = Rewriting(vault.store)

    def run(self) -> None:
        place = "its state"
        try:
            _adopt_state(self._vault, VaultState.model_validate_json(self._frame()))
            for position in range(1, self._manifest.entries + 1):
                place = f"entry {position}"
                self._copy(ExportedEntry.model_validate_json(self._frame()))
        except ValidationError as error:
            raise Damaged(f"{place}: {describe_problems(error.errors())}") from None
        except Damaged as damage:
            raise Damaged(f"{place}: {damage}") from None
        self._vault.ledger.sign_head()

    def _copy(self, entry: ExportedEntry) -> None:
        ids = (entry.kind, entry.subject, entry.workspace, entry.parent)
        header = Header(entry.position, to_micros(entry.recorded_at), *ids, None, None)
        head = self._ledger.head
        if header.position != head.position + 1 or header.recorded_at < head.recorded_at:
            raise Damaged("it is out of order")
        if entry.absent is Absence.LEFT_OUT and entry.kind not in CARRIED:
            self._ledger.put(header, LeftOut(kind=entry.kind))
        elif entry.kind not in CARRIED:
            raise Damaged(
                f"its kind {entry.kind!r} is {'never loaded' if entry.kind in LEFT_OUT else 'unknown'}"
            )
        elif entry.absent is Absence.PURGED:
            self._ledger.put_purged(header)
        else:
            record = CARRIED[entry.kind].model_validate_json(json.dumps(entry.record))
            self._ledger.put(header, self._made_ours(record))
            if isinstance(record, Purge):
                self._ledger.mark_destroyed(record.subjects)
            elif isinstance(record, Snapshot):
                self._copy_snapshot(entry, record)

    def _copy_snapshot(self, entry: ExportedEntry, snapshot: Snapshot) -> None:
        snapshots = self._vault.store.snapshots
        content, reading = self._frame(), Reading.model_validate_json(self._frame())
        if entry.subject != snapshots.id_of(entry.parent or "", hashlib.sha256(content).hexdigest()):
            raise Damaged("its id does not follow from its source and its original")
        if reading.reader != snapshot.reader:
            raise Damaged("its reading is another reader's")
        snapshots.put(entry.subject, content, reading)

    def _made_ours(self, record: Record) -> Record:
        """What names the old vault's key or chain is bound to this one's."""
        if isinstance(record, Attestation):
            if not is_signed_by(self._manifest.public_key, record.signed_bytes(), record.signature):
                raise Damaged("the attestation's signature does not hold")
            return record.but(signature=self._vault.store.signer.sign(record.signed_bytes()))
        if isinstance(record, Candidate):
            return record.but(claim=self._made_ours(record.claim))
        if isinstance(record, Claim) and record.derivation:
            receipt = record.derivation.receipt
            chain_hash = self._vault.ledger.head(receipt.position).hash.hex()
            receipt = receipt.model_copy(update={"chain_hash": chain_hash})
            return record.but(derivation=record.derivation.model_copy(update={"receipt": receipt}))
        return record

    def _frame(self) -> bytes:
        return self._upload.read(int.from_bytes(self._upload.read(FRAME_LENGTH_BYTES)))


@handles(api.CHECK_LOAD)
def check_load(vault: OpenVault, caller: Caller, request: api.LoadCheckRequest) -> api.LoadCheck:
    is_loaded = _was_loaded(vault, request.manifest)
    if not is_loaded:
        _require_empty(vault)
    return api.LoadCheck(is_loaded=is_loaded)


@handles(api.UPLOAD_PART)
def upload_part(vault: OpenVault, caller: Caller, request: api.PartRequest) -> Reply:
    _require_empty(vault)
    try:
        content = base64.b64decode(request.content, validate=True)
    except ValueError:
        raise InvalidInput("content: it is not base64.") from None
    vault.store.staging.export(request.upload).put(request.number, content)
    return Reply()


@handles(api.LOAD_EXPORT)
def load_export(vault: OpenVault, caller: Caller, request: api.LoadRequest) -> LoadReport:
    manifest, upload = request.manifest, vault.store.staging.export(request.upload)
    try:
        with vault.store.database.writing():
            if not (is_repeat := _was_loaded(vault, manifest)):
                _require_empty(vault)
                _fill(vault, caller, request, upload)
    except BaseException:
        vault.store.damage.survey()  # What was found in a load that is undone is not this vault's damage.
        raise
    finally:
        upload.discard()
    upload.discard(others_too=True)  # Those of loads that were killed.
    vault.work_waiting.set()
    return LoadReport(
        entries=manifest.entries,
        public_key=manifest.public_key,
        was_loaded_before=is_repeat,
        lacks_bars=request.bars is None,
    )


def _fill(vault: OpenVault, caller: Caller, request: api.LoadRequest, upload: StagedExport) -> None:
    manifest = request.manifest
    tokens = list(vault.ledger.current(Token, None))
    folders = known_folders(vault.store)
    copies = pulled_copies(vault.store)
    policy = vault.policies.held()
    _discard_snapshots(vault)
    try:
        LedgerCopy(vault, manifest, upload).run()
        with vault.ledger.writing("load", manifest.checksums_sha256) as write:
            write.append(new_id(IdKind.IMPORT), _record_of(manifest))
            for token in tokens:
                write.revise(token, token.record)
            _announce(vault, write, manifest)
            entomb_blanked_files(vault, write)
            for tombstone in request.bars or ():
                write.append(
                    tombstone.id, Tombstone(), workspace=tombstone.workspace, parent=tombstone.workspace
                )
        revise_policy(vault, lambda loaded: loaded.joined(policy))
        mask_stored(vault.store)  # An earlier version may have written the export.
        note_covered(vault.store.markers, 0)
        note_new_ledger(vault.store)
        for folder in folders:
            remember_folder(vault.store, folder.record)
        for copy in copies:
            remember_copy(vault.store, copy.record.but(knows_through=0))
        _accept_gaps(vault)
        for damage in verify(vault, caller, Request()).damage:
            raise Damaged(f"{damage.what}: {damage.problem}")
    except Damaged as damage:
        _discard_snapshots(vault)
        raise Damaged(f"The export is not loaded, and the vault is as it was: {damage}.") from None


def _announce(vault: OpenVault, write: Write, manifest: Manifest) -> None:
    """As a restore does: a client that saw the empty vault must not take the load for a rewrite."""
    announce_restoration(vault, write, f"export-{manifest.checksums_sha256[:12]}", manifest.entries)


def _accept_gaps(vault: OpenVault) -> None:
    """What damage kept out of the export is lost to this vault, and no fault of it."""
    if any(entry.record == GAP for entry in vault.ledger.everywhere(LeftOut)):
        with vault.ledger.writing("gaps") as write:
            write.append(new_id(IdKind.LOSS), Loss(positions=(), names=absent_records(vault)))


def _discard_snapshots(vault: OpenVault) -> None:
    """In an empty vault they are left by a load that did not commit, and their keys never existed."""
    shutil.rmtree(vault.store.directory / SNAPSHOT_FOLDER, ignore_errors=True)


def _require_empty(vault: OpenVault) -> None:
    if kinds_after(vault.store, 0) - OF_AN_EMPTY_VAULT.keys():
        raise Forbidden(
            "This vault is not empty, and an export loads only into one that is. "
            "Point MEMVAULT_HOME at a new folder, or use a new server."
        )
    if not vault.ledger.head_is_signed():
        raise Damaged("The end of the ledger is not the one that was last written. Run `memvault verify`.")


def _was_loaded(vault: OpenVault, manifest: Manifest) -> bool:
    return any(entry.record == _record_of(manifest) for entry in vault.ledger.everywhere(Loaded))


def _record_of(manifest: Manifest) -> Loaded:
    return Loaded(public_key=manifest.public_key, checksums_sha256=manifest.checksums_sha256)


def _adopt_state(vault: OpenVault, state: VaultState) -> None:
    store = vault.store
    for purpose, key in ((NAMES, state.id_keys.names), (SNAPSHOT_NAMES, state.id_keys.snapshots)):
        store.keyring.adopt_naming_key(purpose, Key(bytes.fromhex(key)))
    if state.embedder:
        vault.set_vector_model(state.embedder)
    store.markers.set(READ_BY_MARKER, b"")  # An export of format 1 holds sessions that no model has read.
    if state.journal_zone:
        set_summary_zone(store.markers, state.journal_zone)
    for kind in state.paused:
        store.jobs.set_paused(kind, True)
    for job in state.jobs:
        store.jobs.schedule(job.kind, job.workspace, job.positions, job.priority, job.due_at)
