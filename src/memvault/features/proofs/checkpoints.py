"""What clients are told of the ledger's history: a signed Merkle root, the last restore, and the era."""

from hashlib import sha256

from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import to_micros
from memvault.domain.contract import Caller
from memvault.domain.forgetting import Purge
from memvault.domain.ids import IdKind
from memvault.domain.restoration import Restoration
from memvault.domain.statements import Era, vault_mark
from memvault.features.pages.markup import REVOKED_MARKER
from memvault.features.proofs.api import CHECKPOINT, Checkpoint, CheckpointReply, CheckpointRequest
from memvault.store.backups.coverage import covered_position
from memvault.store.ledger import Write
from memvault.store.markers import ACCESS_MARKER


@handles(CHECKPOINT)
def checkpoint(vault: OpenVault, caller: Caller, request: CheckpointRequest) -> CheckpointReply:
    head, signer = vault.store.outline.tree_head(request.since_size), vault.store.signer
    unsigned = Checkpoint(size=head.size, root=head.root.hex(), public_key=signer.public_key)
    return CheckpointReply(
        checkpoint=unsigned.model_copy(update={"signature": signer.sign(unsigned.signed_bytes())}),
        consistency=tuple(node.hex() for node in head.consistency),
        restoration=last_restoration(vault),
        era=current_era(vault),
    )


def current_era(vault: OpenVault) -> str:
    """Read it before whatever it is to date: a purge in between then outdates that too."""
    store = vault.store
    withholding = b"".join(store.markers.get(name) or b"" for name in (REVOKED_MARKER, ACCESS_MARKER))
    forgetting = sha256(store.outline.hash_of_last([Purge, Restoration]) + withholding).hexdigest()
    return str(
        Era(vault_mark(store.signer.public_key), forgetting[:12], str(covered_position(store.markers)))
    )


def announce_restoration(vault: OpenVault, write: Write, backup: str, entries: int) -> None:
    unsigned = Restoration(backup=backup, entries=entries, at_micros=to_micros(write.now))
    signature = vault.store.signer.sign(unsigned.signed_bytes())
    write.append(vault.store.id_for(IdKind.RESTORATION), unsigned.but(signature=signature))


def last_restoration(vault: OpenVault) -> Restoration | None:
    entry = vault.ledger.latest(Restoration, vault.store.id_for(IdKind.RESTORATION))
    return entry.record if entry else None
