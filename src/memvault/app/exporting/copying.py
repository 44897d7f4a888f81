"""Writing an uploaded export's entries into the ledger, at their own positions and recorded times."""

import hashlib
import json

from pydantic import ValidationError

from memvault.app.exporting.kinds import CARRIED, LEFT_OUT
from memvault.app.exporting.state import adopt_state
from memvault.app.vault import OpenVault
from memvault.domain.attestation import Attestation
from memvault.domain.claim import Candidate, Claim
from memvault.domain.clock import to_micros
from memvault.domain.entry import Record
from memvault.domain.errors import Damaged
from memvault.domain.exporting import LeftOut
from memvault.domain.fields import describe_problems
from memvault.domain.forgetting import Purge
from memvault.domain.reading import Reading
from memvault.domain.source import Snapshot
from memvault.protocol.exporting import FRAME_LENGTH_BYTES, Absence, ExportedEntry, Manifest, VaultState
from memvault.store.chain import Header
from memvault.store.signing import is_signed_by
from memvault.store.transfer import Rewriting
from memvault.store.uploads import Upload


class Copy:
    """Use it inside a write, on an empty vault."""

    def __init__(self, vault: OpenVault, manifest: Manifest, upload: Upload) -> None:
        self._vault = vault
        self._manifest = manifest
        self._upload = upload
        self._ledger = Rewriting(vault.store)

    def run(self) -> None:
        place = "its state"
        try:
            adopt_state(self._vault, VaultState.model_validate_json(self._frame()))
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
        header, head = (
            Header(entry.position, to_micros(entry.recorded_at), *ids, None, None),
            self._ledger.head,
        )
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
