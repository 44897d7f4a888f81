"""Walking the ledger, and naming each entry that is not as it was written."""

from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from memvault.domain.entry import R
from memvault.domain.forgetting import Purge
from memvault.domain.recovery import Loss
from memvault.errors import Damaged
from memvault.store.chain import ROW_COLUMNS, Header, Row, hashes_before, link
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.markers import READ_BODY

_PAGE_ENTRIES = 2_000
_WITH_KEYS = f"""SELECT {ROW_COLUMNS}, CAST(wrapped AS BLOB), CAST(since AS INTEGER), {READ_BODY}
    FROM entries LEFT JOIN keyring USING (subject)"""


class Problem(StrEnum):
    MISSING = "they are missing"
    UNLINKED = "its hash does not match the chain"
    BROKEN_SEAL = "it or its key fails authentication"
    KEYLESS = "its key is missing from the keyring, and no purge destroyed it"


class Fault(NamedTuple):
    position: int
    problem: Problem
    what: str
    row: Row | None = None


def chain_faults(database: Database, keyring: Keyring, after: int, through: int) -> list[Fault]:
    """Those that the owner has not given up."""
    faults, keyless = [], []
    for fault, since in _walk(database, keyring, after, through):
        if fault.problem is Problem.KEYLESS:
            keyless.append((fault, since))
        else:
            faults.append(fault)
    if not faults and not keyless:
        return []
    # Read last, since a purge can happen during the walk.
    purged_at = purge_positions(database, keyring)
    lost = {each for _, loss in sound_records(database, keyring, Loss) for each in loss.positions}
    unread = lost | {fault.position for fault in faults if fault.problem is not Problem.UNLINKED}
    unread |= {fault.position for fault, _ in keyless}  # Any of these may be the purge that took a key.
    for fault, since in keyless:
        is_purged = fault.row and purged_at.get(fault.row.header.subject, 0) > fault.position
        if not is_purged and since not in unread:
            faults.append(fault)
    return sorted((fault for fault in faults if fault.position not in lost), key=lambda fault: fault[:2])


def purge_positions(database: Database, keyring: Keyring) -> dict[str, int]:
    """By subject, the position of its last purge."""
    purges = sound_records(database, keyring, Purge)
    return {subject: position for position, purge in purges for subject in purge.subjects}


def sound_records(database: Database, keyring: Keyring, kind: type[R]) -> Iterator[tuple[int, R]]:
    """Each version that opens, after its position."""
    sql = f"{_WITH_KEYS} WHERE kind = ? AND wrapped IS NOT NULL ORDER BY position"
    for *cells, wrapped, _, _ in database.execute(sql, (kind.entry_kind,)).fetchall():
        row = Row.of(cells)
        with suppress(Damaged):
            plain = keyring.unseal_body(row.header, row.body, wrapped)
            yield row.header.position, kind.model_validate_json(plain)


def opens(keyring: Keyring, header: Header, body: bytes, wrapped: bytes) -> bool:
    try:
        keyring.unseal_body(header, body, wrapped)
    except Damaged:
        return False
    return True


def _walk(database: Database, keyring: Keyring, after: int, through: int) -> Iterator[tuple[Fault, int]]:
    """Each with the position at which its subject's key was destroyed, if it is."""
    sql = f"{_WITH_KEYS} WHERE position > ? AND position <= ? ORDER BY position LIMIT {_PAGE_ENTRIES}"
    stored, computed = hashes_before(database, after + 1)  # So that a damaged hash is one fault, not two.
    while rows := database.execute(sql, (after, through)).fetchall():
        for *cells, wrapped, since, as_read in rows:
            row = Row.of(cells)
            header, position = row.header, row.header.position
            name = f"ledger entry {position} ({header.kind} {header.subject})"
            linked = link(computed, header, row.body)
            if position != after + 1:
                yield Fault(after + 1, Problem.MISSING, f"ledger entries {after + 1} to {position - 1}"), 0
                linked = row.hash
            elif stored != computed and link(stored, header, row.body) == row.hash:
                linked = row.hash
            elif linked != row.hash:
                yield Fault(position, Problem.UNLINKED, name, row), 0
            if wrapped is None or position < (since or 0):
                yield Fault(position, Problem.KEYLESS, name, row), 0 if wrapped else since or 0
            elif not all(opens(keyring, header, body, wrapped) for body in {row.body, as_read or b""}):
                yield Fault(position, Problem.BROKEN_SEAL, name, row), 0
            after, stored, computed = position, row.hash, linked
