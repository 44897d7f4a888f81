"""Opening one ledger entry to an outsider, and checking one that was opened."""

from memvault.domain.disclosure import DisclosedEntry
from memvault.errors import Damaged, Forbidden
from memvault.store.chain import HEADER_COLUMNS, Header, link
from memvault.store.markers import READ_BODY
from memvault.store.sealing import BrokenSeal, Key
from memvault.store.store import Store


def disclose(store: Store, position: int) -> DisclosedEntry:
    """The key opens this subject's entries, and nothing else."""
    sql = f"SELECT {HEADER_COLUMNS}, CAST(body AS BLOB), {READ_BODY} FROM entries WHERE position = ?"
    *columns, body, as_read = store.database.execute(sql, (position,)).fetchone()
    if as_read != body:
        raise Forbidden(
            f"Ledger entry {position} holds a secret, which a proof would show. Leave out `known_at`."
        )
    header = Header(*columns)
    key = store.keyring.get(header.subject)
    if key is None:
        raise Damaged(f"Ledger entry {position} was purged meanwhile. Ask again.")
    return DisclosedEntry(
        **header._asdict(),
        previous_hash=store.ledger.head(position - 1).hash.hex(),
        sealed=body,
        key=key.material.hex(),
    )


def hash_of(entry: DisclosedEntry) -> bytes:
    return link(bytes.fromhex(entry.previous_hash), _header(entry), entry.sealed)


def body_of(entry: DisclosedEntry) -> bytes:
    try:
        return Key(bytes.fromhex(entry.key)).unseal(entry.sealed, _header(entry).identity)
    except BrokenSeal:
        raise Damaged(f"Ledger entry {entry.position} does not open with the key given for it.") from None


def _header(entry: DisclosedEntry) -> Header:
    return Header(*(getattr(entry, field) for field in Header._fields))
