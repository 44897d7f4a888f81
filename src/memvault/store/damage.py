"""Finding the entries that are not as they were written, and working out what must be withheld for them.

An entry that is gone or does not open may have been a revocation, a restriction or an end, so no earlier
version of its record is read either. A source or a memory goes whole, with all that is filed under it.
"""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.clock import NEVER
from memvault.domain.entry import R, Record
from memvault.domain.forgetting import Purge
from memvault.domain.memory import Vectors
from memvault.domain.recovery import Findings, Loss, record_name
from memvault.domain.source import Source
from memvault.errors import Damaged
from memvault.store.chain import ROW_COLUMNS, Header, LedgerRow, hashes_before, link
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.losses import lost_versions
from memvault.store.markers import READ_BODY, Markers
from memvault.store.sealing import BrokenSeal

_PAGE_ENTRIES = 2_000
_WITH_KEYS = f"""SELECT {ROW_COLUMNS}, CAST(wrapped AS BLOB), CAST(since AS INTEGER), {READ_BODY}
    FROM entries LEFT JOIN keyring USING (subject)"""

_WHOLE_KINDS = tuple(kind.entry_kind for kind in (Source, *MEMORY_KINDS))
_UNFOUNDED = f"""SELECT subject FROM (
        SELECT subject FROM entries WHERE kind = '{Vectors.entry_kind}'
        UNION SELECT subject FROM keyring WHERE subject GLOB 'src_*' AND wrapped IS NOT NULL) AS needing
    WHERE NOT EXISTS (SELECT 1 FROM entries WHERE subject = needing.subject AND kind IN {_WHOLE_KINDS})
    UNION SELECT subject FROM entries AS later WHERE kind IN {_WHOLE_KINDS}
    AND replaces IS NOT NULL AND NOT EXISTS (SELECT 1 FROM entries WHERE position = later.replaces)"""

_MARKER = "damage"
_NOTHING = Findings()


class Problem(StrEnum):
    """What is wrong with an entry, as `verify` says it."""

    MISSING = "they are missing"
    UNLINKED = "its hash does not match the chain"
    BROKEN_SEAL = "it or its key fails authentication"
    KEYLESS = "its key is missing from the keyring, and no purge destroyed it"


class ChainFault(NamedTuple):
    """A damaged entry, or the first of some that are missing."""

    position: int
    problem: Problem
    what: str
    row: LedgerRow | None = None


class DamageLog:
    """The damage that has been met, kept in a sealed marker so that every process withholds the same."""

    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database = database
        self._keyring = keyring
        self._markers = Markers(database)
        self._key = keyring.key_for_purpose(_MARKER)
        self._saved: tuple[bytes | None, Findings] = None, _NOTHING
        self._unsaved: Findings | None = None
        self._saves = 0
        """What one thread has met, no other request of this process goes on without."""

    def findings(self) -> Findings:
        return self._unsaved or self._database.once((_MARKER, self._saves), self._read)

    def survey(self, faults: Iterable[ChainFault] | None = None) -> Findings:
        """Walks the whole ledger, unless its `faults` are given. Damage seldom comes alone."""
        known, found = self._read(), survey(self._database, self._keyring, faults)
        is_same = all(
            getattr(known, name) == getattr(found, name) for name in ("withheld", "given_up", "unreadable")
        )
        stamp = known.stamp if is_same else secrets.token_hex(8)
        return self._note(found.model_copy(update={"files": known.files, "stamp": stamp}))

    def note_file(self, name: str, *, is_damaged: bool) -> None:
        if (name in self.findings().files) != is_damaged:
            known = self._read()
            files = {*known.files, name} if is_damaged else {*known.files} - {name}
            self._note(known.model_copy(update={"files": tuple(sorted(files))}))

    def save(self) -> None:
        """Call outside a write: the one that met the damage may be rolled back. A full disk delays it."""
        if unsaved := self._unsaved:
            with suppress(sqlite3.OperationalError):
                self._markers.set(_MARKER, self._key.seal(unsaved.model_dump_json().encode(), _MARKER))
                self._saves += 1
                if self._unsaved is unsaved:
                    self._unsaved = None

    def _read(self) -> Findings:
        if unsaved := self._unsaved:
            return unsaved
        sealed, saved = self._markers.get(_MARKER), self._saved
        if sealed != saved[0]:
            saved = self._saved = sealed, self._opened(sealed)
        return saved[1]

    def _note(self, findings: Findings) -> Findings:
        if findings != self.findings():
            self._unsaved = findings
        return findings

    def _opened(self, sealed: bytes | None) -> Findings:
        if sealed is None:
            return _NOTHING
        try:
            return Findings.model_validate_json(self._key.unseal(sealed, _MARKER))
        except (BrokenSeal, TypeError):
            return survey(self._database, self._keyring).model_copy(update={"stamp": secrets.token_hex(8)})


def chain_faults(database: Database, keyring: Keyring, after: int, through: int) -> list[ChainFault]:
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
        row = LedgerRow.of(cells)
        with suppress(Damaged):
            plain = keyring.unseal_body(row.header, row.body, wrapped)
            yield row.header.position, kind.model_validate_json(plain)


def opens(keyring: Keyring, header: Header, body: bytes, wrapped: bytes) -> bool:
    try:
        keyring.unseal_body(header, body, wrapped)
    except Damaged:
        return False
    return True


def _walk(database: Database, keyring: Keyring, after: int, through: int) -> Iterator[tuple[ChainFault, int]]:
    """Each with the position at which its subject's key was destroyed, if it is."""
    sql = f"{_WITH_KEYS} WHERE position > ? AND position <= ? ORDER BY position LIMIT {_PAGE_ENTRIES}"
    stored, computed = hashes_before(database, after + 1)  # So that a damaged hash is one fault, not two.
    while rows := database.execute(sql, (after, through)).fetchall():
        for *cells, wrapped, since, as_read in rows:
            row = LedgerRow.of(cells)
            header, position = row.header, row.header.position
            name = f"ledger entry {position} ({header.kind} {header.subject})"
            linked = link(computed, header, row.body)
            if position != after + 1:
                yield (
                    ChainFault(after + 1, Problem.MISSING, f"ledger entries {after + 1} to {position - 1}"),
                    0,
                )
                linked = row.hash
            elif stored != computed and link(stored, header, row.body) == row.hash:
                linked = row.hash
            elif linked != row.hash:
                yield ChainFault(position, Problem.UNLINKED, name, row), 0
            if wrapped is None or position < (since or 0):
                yield ChainFault(position, Problem.KEYLESS, name, row), 0 if wrapped else since or 0
            elif not all(opens(keyring, header, body, wrapped) for body in {row.body, as_read or b""}):
                yield ChainFault(position, Problem.BROKEN_SEAL, name, row), 0
            after, stored, computed = position, row.hash, linked


def survey(database: Database, keyring: Keyring, faults: Iterable[ChainFault] | None = None) -> Findings:
    faults = list(chain_faults(database, keyring, 0, NEVER) if faults is None else faults)
    losses = list(sound_records(database, keyring, Loss))
    given_up = {name: position for position, loss in losses for name in loss.names}
    unreadable = [fault for fault in faults if fault.problem is not Problem.UNLINKED]
    accepted = {position for _, loss in losses for position in loss.positions}
    lost = [each for each in lost_versions(database) if each[-1] not in accepted]
    gone = {position for *_, position in lost}
    doubted, is_traced = list(lost), True
    for fault in unreadable:
        written = fault.row and _as_written(database, fault.row)
        is_traced &= written is not None
        records = [(written.subject, written.kind)] if written else _suspects(database, fault.row)
        doubted += [(subject, kind, fault.position) for subject, kind in records]
    whole = {subject for subject, kind, _ in doubted if kind in _WHOLE_KINDS}
    withheld = {
        record_name(subject, kind): at for subject, kind, at in sorted(doubted) if kind not in _WHOLE_KINDS
    }
    if not is_traced:
        whole.update(subject for (subject,) in database.execute(_UNFOUNDED) if subject not in given_up)
    return Findings(
        entries=tuple(sorted({fault.position for fault in faults} | gone)),
        keys=keyring.damaged_own_keys(),
        withheld=withheld | dict.fromkeys(_with_dependants(database, whole), NEVER),
        given_up=given_up,
        unreadable=frozenset(fault.position for fault in unreadable) | gone | accepted,
    )


def workspaces_of(database: Database, subjects: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each subject that has an entry in a workspace, with the one that most of its entries name."""
    sql = """SELECT workspace FROM entries WHERE subject = ? AND workspace IN (SELECT subject FROM keyring)
        GROUP BY 1 ORDER BY count(*) DESC"""
    return ((subject, found) for subject in subjects if (found := database.value(sql, (subject,))))


def _as_written(database: Database, row: LedgerRow) -> Header | None:
    """Its header, where the chain's hash confirms whose entry it was."""
    previous = set(hashes_before(database, row.header.position))
    for header in _guesses(database, row):
        if any(link(each, header, row.body) == row.hash for each in previous):
            return header
    return None


def _guesses(database: Database, row: LedgerRow) -> Iterator[Header]:
    header = row.header
    yield header
    stored = {kind for (kind,) in database.execute("SELECT DISTINCT kind FROM entries")}
    for kind in stored.union(_kinds_under(Record)):  # It may have been the only one of its kind.
        yield header._replace(kind=kind)
    if not database.value("SELECT 1 FROM keyring WHERE subject = ?", (header.subject,)):
        for (subject,) in database.execute("SELECT subject FROM keyring").fetchall():
            yield header._replace(subject=subject)


def _kinds_under(record: type[Record]) -> Iterator[str]:
    for each in record.__subclasses__():
        yield from (getattr(each, "entry_kind", ""), *_kinds_under(each))


def _suspects(database: Database, row: LedgerRow | None) -> Iterator[tuple[str, str]]:
    """The record that it names. If that has no key, the name is wrong: then also the one that it replaces."""
    if row:
        yield row.header.subject, row.header.kind
        sql = """SELECT subject, kind FROM entries
            WHERE position = ? AND NOT EXISTS (SELECT 1 FROM keyring WHERE subject = ?)"""
        yield from database.execute(sql, (row.header.replaces, row.header.subject)).fetchall()


def _with_dependants(database: Database, subjects: set[str]) -> set[str]:
    """A source's passages and snapshots, the claims that rest on a memory, and what that memory replaced."""
    found, pending = set(subjects), list(subjects)
    while pending:
        rows = database.execute("SELECT DISTINCT subject FROM entries WHERE parent = ?", (pending.pop(),))
        new = {subject for (subject,) in rows} - found
        found |= new
        pending += new
    return found
