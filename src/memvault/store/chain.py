"""A ledger row as it is stored, and the hash that links it to the one before."""

import hashlib
from typing import NamedTuple

GENESIS_HASH = bytes(32)


class Head(NamedTuple):
    position: int = 0
    recorded_at: int = 0
    hash: bytes = GENESIS_HASH


class Header(NamedTuple):
    """The plain columns. They hold opaque ids and counters, nothing that could confirm a guess."""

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


HEADER_COLUMNS = ", ".join(f"entries.{field}" for field in Header._fields)


def link(previous_hash: bytes, header: Header, sealed_body: bytes) -> bytes:
    """The chain covers ciphertext, so it still verifies after a key is destroyed."""
    return hashlib.sha256(b"".join((previous_hash, header.identity.encode(), b"\n", sealed_body))).digest()
