"""A ledger row as it is stored, and the hash that links it to the one before."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from memvault.store.database import Database

GENESIS_HASH = bytes(32)


class Head(NamedTuple):
    """The last entry of a ledger, or of a part of it."""

    position: int = 0
    recorded_at: int = 0
    hash: bytes = GENESIS_HASH


class Header(NamedTuple):
    """An entry's plain columns: opaque ids and counters, nothing that could confirm a guess."""

    position: int
    recorded_at: int
    kind: str
    subject: str
    workspace: str | None
    parent: str | None
    replaces: int | None
    write_key: bytes | None

    @property
    def identity(self) -> str:
        """What the body is bound to, so that it cannot be moved to another row."""
        *fields, write_key = self
        return " ".join(("entry", *(str(field or "-") for field in fields), (write_key or b"").hex()))


class LedgerRow(NamedTuple):
    """An entry as it is stored, with its body sealed."""

    header: Header
    hash: bytes
    body: bytes

    @classmethod
    def of(cls, cells: Sequence[Any]) -> Self:
        """From the table's columns, in order."""
        return cls(Header(*cells[:-2]), cells[-2] or b"", cells[-1] or b"")

    @property
    def cells(self) -> tuple[Any, ...]:
        return (*self.header, self.hash, self.body)


# Damage can change a cell's type.
HEADER_COLUMNS = ", ".join(
    (*(f"entries.{field}" for field in Header._fields[:-1]), "CAST(write_key AS BLOB)")
)
ROW_COLUMNS = f"{HEADER_COLUMNS}, CAST(hash AS BLOB), CAST(body AS BLOB)"


def rows_between(database: Database, after: int, through: int) -> list[LedgerRow]:
    sql = f"SELECT {ROW_COLUMNS} FROM entries WHERE position > ? AND position <= ? ORDER BY position"
    return [LedgerRow.of(cells) for cells in database.execute(sql, (after, through)).fetchall()]


def hashes_before(database: Database, position: int) -> tuple[bytes, bytes]:
    """The previous entry's hash as it is stored, and as it is computed. Damage spares one or the other."""
    stored = computed = GENESIS_HASH
    for row in rows_between(database, position - 3, position - 1):
        stored, computed = row.hash, link(stored, row.header, row.body)
    return stored, computed


def link(previous_hash: bytes, header: Header, sealed_body: bytes) -> bytes:
    """The chain covers ciphertext, so it still verifies after a key is destroyed."""
    return hashlib.sha256(b"".join((previous_hash, header.identity.encode(), b"\n", sealed_body))).digest()
