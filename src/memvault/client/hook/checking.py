"""Judging a vault's checkpoint against an earlier one. A server's word is taken for nothing."""

from typing import Any

from memvault.domain import merkle
from memvault.domain.statements import checkpoint_statement, restoration_statement

Document = dict[str, Any]
"""As in `protocol.checkpoints`, which the hook cannot afford to import."""

UNSIGNED = "The signature on the vault's checkpoint does not hold."


def is_signed(checkpoint: Document) -> bool:
    statement = checkpoint_statement(checkpoint["size"], checkpoint["root"])
    return _holds(checkpoint["signature"], statement, checkpoint["public_key"])


def is_announced(restoration: Document, public_key: str) -> bool:
    statement = restoration_statement(restoration["backup"], restoration["entries"], restoration["at_micros"])
    return _holds(restoration["signature"], statement, public_key)


def discrepancy(earlier: Document | None, reply: Document) -> str | None:
    """None if the ledger has only grown since `earlier`."""
    now = reply["checkpoint"]
    if not is_signed(now):
        return UNSIGNED
    if earlier is None:
        return None
    if now["public_key"] != earlier["public_key"]:
        return "This is another vault than the one that signed the earlier checkpoint."
    if now["size"] < earlier["size"]:
        return f"The vault was rolled back: it had {earlier['size']:,} entries, and has {now['size']:,}."
    old_root, root, *proof = map(bytes.fromhex, (earlier["root"], now["root"], *reply["consistency"]))
    if not merkle.is_consistent(earlier["size"], old_root, now["size"], root, proof):
        return f"The vault was rewritten: its first {earlier['size']:,} entries are not what they were."
    return None


def _holds(signature: str, statement: bytes, public_key: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey  # Few hooks need it.

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        key.verify(bytes.fromhex(signature), statement)
    except (InvalidSignature, ValueError):
        return False
    return True
