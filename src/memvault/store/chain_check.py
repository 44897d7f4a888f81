"""Walking the whole ledger, and naming each entry that is not as it was written."""

from collections.abc import Iterator

from memvault.domain.errors import Damaged
from memvault.store.chain import HEADER_COLUMNS, Head, Header, link
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.ledger import PAGE_ENTRIES, unseal_body

_PAGE = f"""
    SELECT {HEADER_COLUMNS}, CAST(hash AS BLOB), CAST(body AS BLOB), CAST(wrapped AS BLOB)
    FROM entries LEFT JOIN keyring USING (subject)
    WHERE position > ? AND position <= ? ORDER BY position LIMIT {PAGE_ENTRIES}"""


def chain_problems(database: Database, keyring: Keyring, through: int) -> Iterator[tuple[str, str]]:
    """Pairs of what is damaged, and how."""
    previous = Head()
    while rows := database.execute(_PAGE, (previous.position, through)).fetchall():
        for *columns, stored_hash, body, wrapped in rows:
            header = Header(*columns)
            name = f"ledger entry {header.position} ({header.kind} {header.subject})"
            if header.position != previous.position + 1:
                yield f"ledger entries {previous.position + 1} to {header.position - 1}", "they are missing"
            elif link(previous.hash, header, body) != stored_hash:
                yield name, "its hash does not match the chain"
            if problem := _seal_problem(keyring, header, body, wrapped):
                yield name, problem
            previous = Head(header.position, header.recorded_at, stored_hash)


def _seal_problem(keyring: Keyring, header: Header, body: bytes, wrapped: bytes | None) -> str | None:
    if wrapped is None:
        return "its key is missing from the keyring"
    try:
        unseal_body(keyring, header, body, wrapped)
    except Damaged:
        return "it or its key fails authentication"
    return None
