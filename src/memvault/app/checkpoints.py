"""Signing the root of a Merkle tree over the ledger's hashes."""

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain import merkle
from memvault.domain.contract import Caller
from memvault.protocol.checkpoints import CHECKPOINT, Checkpoint, CheckpointReply, CheckpointRequest


@handles(CHECKPOINT)
def checkpoint(vault: OpenVault, caller: Caller, request: CheckpointRequest) -> CheckpointReply:
    leaves, signer = vault.ledger.hashes(), vault.store.signer
    unsigned = Checkpoint(size=len(leaves), root=merkle.root(leaves).hex(), public_key=signer.public_key)
    return CheckpointReply(
        checkpoint=unsigned.model_copy(update={"signature": signer.sign(unsigned.signed_bytes())}),
        consistency=tuple(node.hex() for node in merkle.consistency_proof(leaves, request.since_size)),
    )
