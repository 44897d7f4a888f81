"""The append-only, hash-chained ledger: the only authority in a vault."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from memvault.domain.clock import EPOCH, NEVER, Calendar, Clock, Redating, from_micros, to_micros
from memvault.domain.entry import Entry, R, Record
from memvault.domain.forgetting import Purge
from memvault.domain.recovery import WAY_OUT, Findings
from memvault.errors import Damaged
from memvault.store.chain import HEADER_COLUMNS, Head, Header, hashes_before, link, rows_between
from memvault.store.damage import DamageLog, chain_faults
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.losses import LOST_VERSION, is_lost, keep_last_versions
from memvault.store.markers import READ_BODY, Markers
from memvault.store.sealing import is_flip_of

PAGE_ENTRIES = 2_000
_HEAD_MARKER = "head"
_SUCCESSORS = """CREATE INDEX IF NOT EXISTS entries_by_replaced
    ON entries (replaces) WHERE replaces IS NOT NULL"""
_STRAY_SUCCESSOR = """SELECT later.position FROM entries AS later
    WHERE later.replaces = entries.position AND (later.subject, later.kind, later.workspace)
    IS NOT (entries.subject, entries.kind, entries.workspace)"""
"""Damage to one of those columns hides a version from every search for it. The one before leads to it."""
_SELECT = f"""SELECT {HEADER_COLUMNS}, {READ_BODY}, CAST(wrapped AS BLOB),
    ({_STRAY_SUCCESSOR}), ({LOST_VERSION})
    FROM entries CROSS JOIN keyring USING (subject)
    WHERE wrapped IS NOT NULL AND position >= since"""
_PREVIOUS_VERSION = """SELECT max(position) FROM entries CROSS JOIN keyring USING (subject)
    WHERE subject = ? AND kind = ? AND position >= since AND position > ?"""
_IS_LATEST = """NOT EXISTS (
    SELECT 1 FROM entries AS later INDEXED BY entries_by_subject
    WHERE later.subject = entries.subject AND later.kind = entries.kind
    AND later.position > entries.position AND later.position <= :position)"""


class LedgerProgress(NamedTuple):
    """How far a part of the ledger has come since an entry that a reader has seen."""

    position: int
    hash: bytes | None
    seen_hash: bytes | None
    has_purge: bool
    kinds: str
    """Those of the new entries, between commas. For a reader that has seen nothing, none is named."""


class Ledger:
    """Reads entries, and begins writes. What damage puts in doubt is read as if it had been purged."""

    def __init__(self, database: Database, keyring: Keyring, clock: Clock) -> None:
        self._database = database
        self._keyring = keyring
        self._clock = clock
        self._markers = Markers(database)
        self._signer = keyring.key_for_purpose("ledger")
        self._sound_head = Head()
        self._dated: tuple[object, Calendar] = (None, Calendar())
        self.damage = DamageLog(database, keyring)
        database.execute(_SUCCESSORS)  # Not by a migration, since a vault is read before it migrates.
        keep_last_versions(database)

    def head(self, position: int = NEVER) -> Head:
        """The last entry at or before `position`."""
        sql = """SELECT position, recorded_at, CAST(hash AS BLOB) FROM entries
            WHERE position <= ? ORDER BY 1 DESC LIMIT 1"""
        head = Head(*self._database.execute(sql, (position,)).fetchone() or ())
        return head if position != NEVER or head == self._sound_head else self._despite_damage(head)

    def hashes(self) -> list[bytes]:
        """Of every entry, in order."""
        return [each for (each,) in self._database.execute("SELECT hash FROM entries ORDER BY position")]

    def now(self) -> datetime:
        """The clock, but never before the last entry: a clock that was set back must hide nothing."""
        return max(self._clock(), self.time_at() or EPOCH)

    def present(self) -> tuple[datetime, Head]:
        """`now`, and the last entry by then, as it is stored."""
        head = self.head()
        last = from_micros(self.calendar().time_of(head.recorded_at)) if head.position else EPOCH
        return max(self._clock(), last), head if head == self._sound_head else self.head(head.position)

    def time_at(self, position: int = NEVER) -> datetime | None:
        """When the last entry at or before `position` was recorded."""
        head = self.head(position)
        return from_micros(self.calendar().time_of(head.recorded_at)) if head.position else None

    def calendar(self) -> Calendar:
        """Entries are dated by the one that was last asked for, as every request does at its start."""
        sql = "SELECT hash FROM entries WHERE kind = ? AND workspace IS NULL ORDER BY position DESC LIMIT 1"
        dated = self._dated
        last = self._database.once(Redating, lambda: self._database.value(sql, (Redating.entry_kind,)))
        if last != dated[0]:
            dated = self._dated = (
                last,
                Calendar(tuple(each.record for each in self.current(Redating, None))),
            )
        return dated[1]

    def position_at(self, known_at: datetime) -> int:
        stamp = self.calendar().stamp_of(to_micros(known_at))
        if (head := self.head()).recorded_at <= stamp:  # No damaged time must hide the present.
            return head.position
        sql = "SELECT position FROM entries WHERE recorded_at <= ? ORDER BY recorded_at DESC, 1 DESC LIMIT 1"
        return self._database.value(sql, (stamp,)) or 0

    def at(self, kind: type[R], position: int) -> Entry[R] | None:
        return next(self._read([kind], "position = :position", position=position), None)

    def latest(self, kind: type[R], subject: str, position: int = NEVER) -> Entry[R] | None:
        where = "subject = :subject AND kind = :kind AND position <= :position ORDER BY position DESC LIMIT 1"
        return next(self._read([kind], where, subject=subject, position=position), None)

    def at_any(self, kinds: Sequence[type[R]], position: int) -> Entry[R] | None:
        return next(self._read(kinds, "position = :position", position=position), None)

    def latest_any(self, kinds: Sequence[type[R]], subject: str, position: int = NEVER) -> Entry[R] | None:
        """Of the first of these kinds that the subject has."""
        found = self.latest_each(kinds, [subject], position)
        return min(found, key=lambda entry: kinds.index(type(entry.record)), default=None)

    def at_each(self, kinds: Sequence[type[R]], positions: Collection[int]) -> dict[int, Entry[R]]:
        """As `at_any`, in one statement."""
        where = "position IN (SELECT value FROM json_each(:positions))"
        return {each.position: each for each in self._read(kinds, where, positions=json.dumps([*positions]))}

    def latest_each(
        self, kinds: Sequence[type[R]], subjects: Iterable[str], position: int = NEVER
    ) -> Iterator[Entry[R]]:
        """`latest` for many subjects in one statement, in the ledger's order."""
        if not (listed := list(subjects)):
            return iter(())
        where = """position IN (SELECT (SELECT max(position) FROM entries INDEXED BY entries_by_subject
                WHERE subject = subjects.value AND kind = kinds.value AND position <= :position)
            FROM json_each(:subjects) AS subjects, json_each(:names) AS kinds) ORDER BY position"""
        names = json.dumps([kind.entry_kind for kind in kinds])
        return self._read(kinds, where, subjects=json.dumps(listed), names=names, position=position)

    def has(self, kind: type[Record], subject: str) -> bool:
        """True even if its key is gone."""
        sql = "SELECT 1 FROM entries WHERE subject = ? AND kind = ?"
        return bool(self._database.value(sql, (subject, kind.entry_kind)))

    def is_withheld(self, kind: type[Record], subject: str) -> bool:
        """Whether this record cannot be read until the vault is mended. It may have said anything."""
        is_unread = self.latest(kind, subject) is None  # First, since that may meet the damage.
        return is_unread and self.damage.findings().withholds(subject, kind.entry_kind)

    def is_withheld_alone(self, kind: type[Record], subject: str) -> bool:
        """For the one record of its kind. Damage that hides it spares either its subject or its kind."""
        known = self.damage.findings().unreadable
        sql = "SELECT position FROM entries WHERE subject = ? OR kind = ?"
        positions = {each for (each,) in self._database.execute(sql, (subject, kind.entry_kind))} - known
        is_gone = is_lost(self._database, subject, kind.entry_kind)
        is_news = is_gone and not self.damage.findings().lacks(subject, kind.entry_kind)
        if is_news or any(chain_faults(self._database, self._keyring, each - 1, each) for each in positions):
            self.damage.survey()
        return self.is_withheld(kind, subject)

    def subjects_under(self, kind: type[Record], parent: str) -> list[str]:
        """Every subject that ever had an entry with this parent."""
        sql = "SELECT DISTINCT subject FROM entries WHERE parent = ? AND kind = ?"
        return [subject for (subject,) in self._database.execute(sql, (parent, kind.entry_kind))]

    def count_under(self, kind: type[Record], parent: str) -> int:
        """How many of those have been neither purged nor expired. None is unsealed."""
        sql = """SELECT count(DISTINCT subject) FROM entries INDEXED BY entries_by_parent
            CROSS JOIN keyring USING (subject)
            WHERE parent = ? AND kind = ? AND wrapped IS NOT NULL AND position >= since"""
        return int(self._database.value(sql, (parent, kind.entry_kind)))

    def subjects_under_each(self, kind: type[Record], parents: Collection[str]) -> dict[str, list[str]]:
        """As `subjects_under`, in one statement."""
        sql = """SELECT DISTINCT value, subject FROM json_each(?)
            CROSS JOIN entries INDEXED BY entries_by_parent ON entries.parent = value AND kind = ?"""
        subjects: dict[str, list[str]] = {parent: [] for parent in parents}
        for parent, subject in self._database.execute(sql, (json.dumps([*parents]), kind.entry_kind)):
            subjects[parent].append(subject)
        return subjects

    def history(self, kind: type[R], subject: str, position: int = NEVER) -> list[Entry[R]]:
        where = "subject = :subject AND kind = :kind AND position <= :position ORDER BY position"
        return list(self._read([kind], where, subject=subject, position=position))

    def children(
        self, kind: type[R], parent: str, position: int = NEVER, after: int = 0
    ) -> Iterator[Entry[R]]:
        """The latest version of each record that belongs to `parent`."""
        where = f"parent = :parent AND kind = :kind AND {_IS_LATEST}"
        return self._pages([kind], where, parent=parent, position=position, after=after)

    def current(
        self, kind: type[R], workspace: str | None, position: int = NEVER, after: int = 0
    ) -> Iterator[Entry[R]]:
        """The latest version of each record in a workspace; with `None`, of those outside any."""
        where = f"kind = :kind AND workspace IS :workspace AND {_IS_LATEST}"
        return self._pages([kind], where, workspace=workspace, position=position, after=after)

    def everywhere(self, kind: type[R], position: int = NEVER) -> Iterator[Entry[R]]:
        """Every version of this kind, in any workspace."""
        return self._pages([kind], "kind = :kind", position=position)

    def first_versions(
        self, kind: type[R], workspace: str, position: int = NEVER, after: int = 0
    ) -> Iterator[Entry[R]]:
        """In an order that later versions do not change."""
        where = "kind = :kind AND workspace = :workspace AND replaces IS NULL"
        return self._pages([kind], where, workspace=workspace, position=position, after=after)

    def parents_of(self, kind: type[Record], subject: str) -> list[str]:
        sql = "SELECT DISTINCT parent FROM entries WHERE subject = ? AND kind = ? AND parent IS NOT NULL"
        return [parent for (parent,) in self._database.execute(sql, (subject, kind.entry_kind))]

    def last_of_kind(self, kind: type[Record], workspace: str) -> int:
        sql = "SELECT max(position) FROM entries WHERE kind = ? AND workspace = ?"
        return self._database.value(sql, (kind.entry_kind, workspace)) or 0

    def kinds_in(self, workspace: str, among: Sequence[type[Record]]) -> set[type[Record]]:
        """Those of which it has any entry."""
        sql = """SELECT key FROM json_each(?)
            WHERE EXISTS (SELECT 1 FROM entries WHERE kind = value AND workspace = ?)"""
        names = json.dumps([kind.entry_kind for kind in among])
        return {among[index] for (index,) in self._database.execute(sql, (names, workspace))}

    def follow(
        self, kinds: Sequence[type[R]], workspace: str, after: int = 0, through: int = NEVER
    ) -> Iterator[Entry[R]]:
        """Every version of these kinds in a workspace, in order."""
        names = ", ".join(f"'{kind.entry_kind}'" for kind in kinds)
        where = f"workspace = :workspace AND +kind IN ({names})"
        return self._pages(kinds, where, workspace=workspace, position=through, after=after)

    def times_by_parent(
        self, kind: type[Record], workspace: str, after: int, through: int
    ) -> list[tuple[str, datetime]]:
        """When each entry of this kind that can still be read was recorded, with none unsealed."""
        sql = """SELECT parent, recorded_at FROM entries CROSS JOIN keyring USING (subject)
            WHERE kind = ? AND workspace = ? AND position > ? AND position <= ?
            AND wrapped IS NOT NULL AND position >= since ORDER BY position"""
        rows = self._database.execute(sql, (kind.entry_kind, workspace, after, through)).fetchall()
        calendar = self.calendar()
        return [(parent, from_micros(calendar.time_of(stamp))) for parent, stamp in rows]

    def last_position(self, workspace: str) -> int:
        return (
            self._database.value("SELECT max(position) FROM entries WHERE workspace = ?", (workspace,)) or 0
        )

    def progress(self, workspace: str | None, seen: int) -> LedgerProgress:
        """Of a workspace, or with `None` of the records outside any, for a reader that is at `seen`."""
        sql = """WITH last AS (SELECT max(position) AS position FROM entries WHERE workspace IS :workspace)
            SELECT coalesce(last.position, 0),
                (SELECT CAST(hash AS BLOB) FROM entries WHERE position = last.position),
                (SELECT CAST(hash AS BLOB) FROM entries WHERE position = :seen),
                EXISTS (SELECT 1 FROM entries
                    WHERE kind = :purge AND workspace IS :workspace AND position > :seen),
                (SELECT coalesce(group_concat(DISTINCT kind), '') FROM entries INDEXED BY entries_by_workspace
                    WHERE :seen > 0 AND workspace IS :workspace AND position > :seen)
            FROM last"""
        values = {"workspace": workspace, "seen": seen, "purge": Purge.entry_kind}
        return LedgerProgress(*self._database.execute(sql, values).fetchone())

    def written_with(self, kind: type[R], write: "Write") -> list[Entry[R]]:
        """What an earlier delivery of the same write appended."""
        where = "recorded_at = (SELECT recorded_at FROM entries WHERE write_key = :key) AND +kind = :kind"
        return list(self._read([kind], f"{where} ORDER BY position", key=write.key))

    @contextmanager
    def writing(self, *idempotency_key: str) -> Iterator["Write"]:
        """One atomic write. Its entries share a recorded time, later than that of any before."""
        with self._database.writing():
            before = self.head()
            self._require_signed(before)
            key = self._signer.fingerprint("write", *idempotency_key)[:16]
            write = Write(
                self._database, self._keyring, before, key, self._clock(), self.damage, self.calendar()
            )
            yield write
            if write.head != before:
                self._markers.set(_HEAD_MARKER, self._signature(write.head))

    @contextmanager
    def writing_once(self, *idempotency_key: str) -> Iterator["Write"]:
        """For a request that may find nothing to change. A late second delivery must not find something."""
        with self.writing(*idempotency_key) as write:
            before, marker = write.head, f"unchanged by {write.key.hex()}"
            write.is_repeat = write.is_repeat or self._markers.get(marker) is not None
            yield write
            if write.head == before and not write.is_repeat:
                self._markers.set(marker, b"")

    def sign_head(self) -> None:
        """Call inside the write that replaced the entries. Any other write signs by itself."""
        self._markers.set(_HEAD_MARKER, self._signature(self.head()))

    def head_is_signed(self) -> bool:
        """False when entries were cut off the end, or added by someone without the key."""
        with self._database.writing():
            return self.is_signed(self.head())

    def _require_signed(self, head: Head) -> None:
        # Writing on would sign the cut ledger, and hide the loss.
        if not self.is_signed(head):
            raise Damaged(
                "The end of the ledger is not the one that was last written. Run `memvault verify`."
            )

    def is_signed(self, head: Head) -> bool:
        signature = self._markers.get(_HEAD_MARKER)
        return head.position == 0 if signature is None else is_flip_of(signature, self._signature(head))

    def _despite_damage(self, head: Head) -> Head:
        """The next write builds on the last entry's hash and time, so neither may be a damaged one."""
        for row in rows_between(self._database, head.position - 1, head.position):
            previous = hashes_before(self._database, head.position)
            hashes = [link(each, row.header, row.body) for each in previous]
            if head.hash in hashes:
                self._sound_head = head
                break
            if head.position not in (known := self.damage.findings()).unreadable.union(known.entries):
                self.damage.survey()
            if self.is_signed(recomputed := head._replace(hash=hashes[0])):
                return recomputed
            return head._replace(recorded_at=self.head(head.position - 1).recorded_at + 1)
        return head

    def _signature(self, head: Head) -> bytes:
        return self._signer.fingerprint("head", str(head.position), head.hash.hex())

    def _pages(
        self, kinds: Sequence[type[R]], where: str, after: int = 0, **values: Any
    ) -> Iterator[Entry[R]]:
        """Page by page, so that no long read holds up a checkpoint or fills the memory."""
        where += f" AND position > :after AND position <= :position ORDER BY position LIMIT {PAGE_ENTRIES}"
        stamps = set()
        while rows := self._rows(kinds, where, after=after, **values):
            findings, bodies = self._unsealed(rows)
            stamps.add(findings.stamp)
            if len(stamps) > 1:  # An earlier page may have given what is now withheld.
                raise Damaged(f"Damage was met in the ledger. Try again. {WAY_OUT}")
            yield from _entries(kinds, bodies, self._dated[1])
            if len(rows) < PAGE_ENTRIES:
                return
            after = rows[-1][0]

    def _read(self, kinds: Sequence[type[R]], where: str, **values: Any) -> Iterator[Entry[R]]:
        rows = self._rows(kinds, where, **values)
        return _entries(kinds, self._unsealed(rows)[1] if rows else (), self._dated[1])

    def _rows(self, kinds: Sequence[type[R]], where: str, **values: Any) -> list[Any]:
        sql = f"{_SELECT} AND {where}"
        return self._database.execute(sql, {"kind": kinds[0].entry_kind, **values}).fetchall()

    def _unsealed(self, rows: list[Any]) -> tuple[Findings, list[tuple[Header, bytes]]]:
        """All before any is used, since a later one can put an earlier one in doubt."""
        findings = self.damage.findings()
        try:
            return findings, list(self._bodies(rows, findings))
        except Damaged:
            findings = self.damage.survey()
            return findings, list(self._bodies(rows, findings))

    def _bodies(self, rows: list[Any], findings: Findings) -> Iterator[tuple[Header, bytes]]:
        for *columns, body, wrapped, stray, lost in rows:
            header = Header(*columns)
            if findings.hides(header.subject, header.kind, header.position):
                continue
            if lost is not None and lost not in findings.unreadable:
                raise Damaged(f"Ledger entry {lost} is missing. {WAY_OUT}")
            is_known = stray is None or stray in findings.entries
            if not is_known and chain_faults(self._database, self._keyring, stray - 1, stray):
                raise Damaged(f"Ledger entry {stray} is damaged. {WAY_OUT}")
            yield header, self._keyring.unseal_body(header, body or b"", wrapped)


class Write:
    """One atomic write, to which entries are appended. `Ledger.writing` gives one."""

    def __init__(
        self,
        database: Database,
        keyring: Keyring,
        head: Head,
        key: bytes,
        clock: datetime,
        damage: DamageLog,
        calendar: Calendar,
    ) -> None:
        self._damage = damage
        self._calendar = calendar
        self._database = database
        self._keyring = keyring
        self._first_position = head.position + 1
        self.head = head
        self.key = key
        self.stamp = max(calendar.stamp_of(to_micros(clock)), head.recorded_at + 1)
        self.now = from_micros(calendar.time_of(self.stamp))
        self.is_repeat = bool(database.value("SELECT 1 FROM entries WHERE write_key = ?", (key,)))

    def append(
        self, subject: str, record: R, *, workspace: str | None = None, parent: str | None = None
    ) -> Entry[R]:
        position, findings = self.head.position + 1, self._damage.findings()
        if subject in findings.withheld:  # A new version would undo what the unread one says.
            raise Damaged(f"{subject} is withheld, since an entry that it depends on is damaged. {WAY_OUT}")
        header = Header(
            position=position,
            recorded_at=self.stamp,
            kind=record.entry_kind,
            subject=subject,
            workspace=workspace,
            parent=parent,
            replaces=self._database.value(
                _PREVIOUS_VERSION,
                (subject, record.entry_kind, findings.given_up_through(subject, record.entry_kind)),
            ),
            write_key=self.key if position == self._first_position else None,
        )
        plain = record.model_dump_json(exclude_none=True).encode()
        body = self._keyring.get_or_create(subject).seal(plain, header.identity)
        self.head = Head(position, header.recorded_at, link(self.head.hash, header, body))
        self._database.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*header, self.head.hash, body)
        )
        return _entry(header, record, self._calendar)

    def revise(self, entry: Entry[Record], record: R) -> Entry[R]:
        return self.append(entry.subject, record, workspace=entry.workspace, parent=entry.parent)


def _entries(
    kinds: Sequence[type[R]], bodies: Iterable[tuple[Header, bytes]], calendar: Calendar
) -> Iterator[Entry[R]]:
    by_name = {kind.entry_kind: kind for kind in kinds}
    for header, body in bodies:
        if kind := by_name.get(header.kind):
            yield _entry(header, kind.model_validate_json(body), calendar)


def _entry(header: Header, record: R, calendar: Calendar) -> Entry[R]:
    return Entry(
        position=header.position,
        recorded_at=from_micros(calendar.time_of(header.recorded_at)),
        subject=header.subject,
        workspace=header.workspace,
        parent=header.parent,
        replaces=header.replaces,
        record=record,
    )
