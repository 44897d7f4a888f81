"""Loading an export in one transaction, which commits only if the whole vault then verifies."""

import base64
import shutil

from memvault.app.checkpoints import announce_restoration
from memvault.app.dispatch import handles
from memvault.app.exporting.copying import Copy
from memvault.app.exporting.kinds import OF_AN_EMPTY_VAULT
from memvault.app.forgetting.bars import bar_blanked_files
from memvault.app.vault import OpenVault
from memvault.app.verify import absent_records, verify
from memvault.domain.contract import Caller, Token
from memvault.domain.damage import Loss
from memvault.domain.errors import Damaged, Forbidden, InvalidInput
from memvault.domain.exporting import GAP, LeftOut, Loaded
from memvault.domain.forgetting import Bar
from memvault.domain.ids import IdKind, new_id
from memvault.protocol import exporting
from memvault.protocol.base import Reply, Request
from memvault.protocol.exporting import LoadReport, LoadRequest, Manifest
from memvault.store.backups.coverage import note_covered
from memvault.store.backups.places import known_folders, pulled_copies, remember_copy, remember_folder
from memvault.store.backups.residence import note_new_ledger
from memvault.store.ledger import Write
from memvault.store.masking import mask_stored
from memvault.store.store import SNAPSHOT_FOLDER
from memvault.store.transfer import kinds_after
from memvault.store.uploads import Upload


@handles(exporting.CHECK_LOAD)
def check_load(vault: OpenVault, caller: Caller, request: exporting.LoadCheckRequest) -> exporting.LoadCheck:
    is_loaded = _was_loaded(vault, request.manifest)
    if not is_loaded:
        _require_empty(vault)
    return exporting.LoadCheck(is_loaded=is_loaded)


@handles(exporting.UPLOAD_PART)
def upload_part(vault: OpenVault, caller: Caller, request: exporting.PartRequest) -> Reply:
    _require_empty(vault)
    try:
        content = base64.b64decode(request.content, validate=True)
    except ValueError:
        raise InvalidInput("content: it is not base64.") from None
    Upload(vault.store, request.upload).put(request.number, content)
    return Reply()


@handles(exporting.LOAD_EXPORT)
def load_export(vault: OpenVault, caller: Caller, request: LoadRequest) -> LoadReport:
    manifest, upload = request.manifest, Upload(vault.store, request.upload)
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


def _fill(vault: OpenVault, caller: Caller, request: LoadRequest, upload: Upload) -> None:
    manifest = request.manifest
    tokens = list(vault.ledger.current(Token, None))
    folders = known_folders(vault.store)
    copies = pulled_copies(vault.store)
    policy = vault.policies.held()
    _discard_snapshots(vault)
    try:
        Copy(vault, manifest, upload).run()
        with vault.ledger.writing("load", manifest.checksums_sha256) as write:
            write.append(new_id(IdKind.IMPORT), _record_of(manifest))
            for token in tokens:
                write.revise(token, token.record)
            _announce(vault, write, manifest)
            bar_blanked_files(vault, write)
            for bar in request.bars or ():
                write.append(bar.id, Bar(), workspace=bar.workspace, parent=bar.workspace)
        vault.revise_policy(lambda loaded: loaded.joined(policy))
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
