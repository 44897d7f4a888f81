"""What clients are told of the ledger's history: a signed Merkle root, the last restore, and the epoch."""

from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import current_epoch, last_restoration
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.features.proofs.api import CHECKPOINT, Checkpoint, CheckpointReply, CheckpointRequest


@handles(CHECKPOINT)
def checkpoint(vault: OpenVault, caller: Caller, request: CheckpointRequest) -> CheckpointReply:
    head, signer = vault.store.outline.tree_head(request.since_size), vault.store.signer
    unsigned = Checkpoint(size=head.size, root=head.root.hex(), public_key=signer.public_key)
    return CheckpointReply(
        checkpoint=unsigned.model_copy(update={"signature": signer.sign(unsigned.signed_bytes())}),
        consistency=tuple(node.hex() for node in head.consistency),
        restoration=last_restoration(vault),
        era=current_epoch(vault),
    )
