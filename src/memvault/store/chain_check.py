"""Walking the whole ledger, and naming each entry that is not as it was written."""

from collections.abc import Callable, Iterator

from memvault.domain.errors import Damaged
from memvault.store.chain import HEADER_COLUMNS, Head, Header, link
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.ledger import PAGE_ENTRIES, unseal_body

_PAGE = f"""
    SELECT {HEADER_COLUMNS}, CAST(hash AS BLOB), CAST(body AS BLOB), CAST(wrapped AS BLOB), since
    FROM entries LEFT JOIN keyring USING (subject)
    WHERE position > ? AND position <= ? ORDER BY position LIMIT {PAGE_ENTRIES}"""


def chain_problems(
    database: Database, keyring: Keyring, start: Head, through: int, purged_at: Callable[[str], int]
) -> Iterator[tuple[str, str]]:
    """Pairs of what is damaged, and how. `purged_at` gives the position of a subject's last purge, or 0."""
    previous = start
    while rows := database.execute(_PAGE, (previous.position, through)).fetchall():
        for *columns, stored_hash, body, wrapped, since in rows:
            header = Header(*columns)
            name = f"ledger entry {header.position} ({header.kind} {header.subject})"
            if header.position != previous.position + 1:
                yield f"ledger entries {previous.position + 1} to {header.position - 1}", "they are missing"
            elif link(previous.hash, header, body) != stored_hash:
                yield name, "its hash does not match the chain"
            has_key = wrapped is not None and header.position >= since
            if has_key and not _opens(keyring, header, body, wrapped):
                yield name, "it or its key fails authentication"
            elif not has_key and purged_at(header.subject) < header.position:
                yield name, "its key is missing from the keyring, and no purge destroyed it"
            previous = Head(header.position, header.recorded_at, stored_hash)


def _opens(keyring: Keyring, header: Header, body: bytes, wrapped: bytes) -> bool:
    try:
        unseal_body(keyring, header, body, wrapped)
    except Damaged:
        return False
    return True
