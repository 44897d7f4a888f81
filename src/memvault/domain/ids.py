"""Opaque ids: a prefix and 64 bits, so that the search index can hold one as an integer."""

import secrets
from enum import StrEnum

ID_BYTES = 8
PSEUDONYM_MARK = "0" * 5
"""How the digits of an id start that an export has put in the place of another."""
SHA256_PADDING = "0" * 48
"""With the digits of a purged snapshot's id after it, this stands for that snapshot's SHA-256."""


class IdKind(StrEnum):
    WORKSPACE = "ws"
    SOURCE = "src"
    SNAPSHOT = "snap"
    MEMORY = "mem"
    TOKEN = "tok"
    IMPORT = "imp"
    EVENT = "evt"
    JOURNAL = "jrn"
    ACTION = "act"
    EPISODE = "epi"
    PURGE = "prg"
    BAR = "bar"
    LOSS = "loss"
    BACKUP_FOLDER = "dir"
    RESTORATION = "rst"
    POLICY = "pol"
    CLOCK = "clk"
    PLACE = "place"
    SLOT = "slot"
    RULING = "rule"
    GROUP = "grp"
    WRITE = "wr"


def id_from_bytes(kind: IdKind, raw: bytes) -> str:
    return f"{kind}_{raw[:ID_BYTES].hex()}"


def new_id(kind: IdKind) -> str:
    return id_from_bytes(kind, secrets.token_bytes(ID_BYTES))


def id_number(identifier: str) -> int:
    return int(identifier[-2 * ID_BYTES :], 16)


def id_from_number(kind: IdKind, number: int) -> str:
    return id_from_bytes(kind, number.to_bytes(ID_BYTES))
