from memvault.errors import Damaged
from memvault.features.proofs.api import DisclosedEntry
from memvault.store.chain import Header, link
from memvault.store.sealing import BrokenSeal, Key


def hash_of(entry: DisclosedEntry) -> bytes:
    return link(bytes.fromhex(entry.previous_hash), _header(entry), entry.sealed)


def body_of(entry: DisclosedEntry) -> bytes:
    try:
        return Key(bytes.fromhex(entry.key)).unseal(entry.sealed, _header(entry).identity)
    except BrokenSeal:
        raise Damaged(f"Ledger entry {entry.position} does not open with the key given for it.") from None


def _header(entry: DisclosedEntry) -> Header:
    return Header(*(getattr(entry, field) for field in Header._fields))
