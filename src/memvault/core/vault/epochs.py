"""The vault's epoch, which changes with each purge and restore, so that clients know what to drop."""

from hashlib import sha256

from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import to_micros
from memvault.domain.entry import IdKind
from memvault.domain.forgetting import Purge
from memvault.domain.recovery import Restoration
from memvault.domain.statements import Epoch, vault_mark
from memvault.store.ledger import Write
from memvault.store.markers import ACCESS_MARKER, REVOKED_MARKER, covered_position


def current_epoch(vault: OpenVault) -> str:
    """Read it before whatever it is to date: a purge in between then outdates that too."""
    store = vault.store
    withholding = b"".join(store.markers.get(name) or b"" for name in (REVOKED_MARKER, ACCESS_MARKER))
    forgetting = sha256(store.outline.hash_of_last([Purge, Restoration]) + withholding).hexdigest()
    return str(
        Epoch(vault_mark(store.signer.public_key), forgetting[:12], str(covered_position(store.markers)))
    )


def announce_restoration(vault: OpenVault, write: Write, backup: str, entries: int) -> None:
    unsigned = Restoration(backup=backup, entries=entries, at_micros=to_micros(write.now))
    signature = vault.store.signer.sign(unsigned.signed_bytes())
    write.append(vault.store.id_for(IdKind.RESTORATION), unsigned.but(signature=signature))


def last_restoration(vault: OpenVault) -> Restoration | None:
    entry = vault.ledger.latest(Restoration, vault.store.id_for(IdKind.RESTORATION))
    return entry.record if entry else None
