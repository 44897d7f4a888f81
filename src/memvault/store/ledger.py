"""The append-only, hash-chained ledger: the only authority in a vault."""

import hmac
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from memvault.domain.clock import NEVER, Clock, from_micros, to_micros
from memvault.domain.entry import Entry, R, Record
from memvault.domain.errors import Damaged
from memvault.store.chain import HEADER_COLUMNS, Head, Header, link
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.markers import READ_BODY, Markers
from memvault.store.sealing import BrokenSeal

PAGE_ENTRIES = 2_000
_HEAD_MARKER = "head"
_SELECT = f"""SELECT {HEADER_COLUMNS}, {READ_BODY}, CAST(wrapped AS BLOB)
    FROM entries CROSS JOIN keyring USING (subject)
    WHERE wrapped IS NOT NULL AND position >= since"""
_PREVIOUS_VERSION = """SELECT max(position) FROM entries CROSS JOIN keyring USING (subject)
    WHERE subject = ? AND kind = ? AND position >= since"""
_IS_LATEST = """NOT EXISTS (
    SELECT 1 FROM entries AS later INDEXED BY entries_by_subject
    WHERE later.subject = entries.subject AND later.kind = entries.kind
    AND later.position > entries.position AND later.position <= :position)"""


class Ledger:
    def __init__(self, database: Database, keyring: Keyring, clock: Clock) -> None:
        self._database = database
        self._keyring = keyring
        self._clock = clock
        self._markers = Markers(database)
        self._signer = keyring.key_for_purpose("ledger")

    def head(self, position: int = NEVER) -> Head:
        """The last entry at or before `position`."""
        sql = "SELECT position, recorded_at, hash FROM entries WHERE position <= ? ORDER BY 1 DESC LIMIT 1"
        return Head(*self._database.execute(sql, (position,)).fetchone() or ())

    def hashes(self) -> list[bytes]:
        """Of every entry, in order."""
        return [each for (each,) in self._database.execute("SELECT hash FROM entries ORDER BY position")]

    def now(self) -> datetime:
        """The clock, but never before the last entry: a clock that was set back must hide nothing."""
        return max(self._clock(), from_micros(self.head().recorded_at))

    def position_at(self, known_at: datetime) -> int:
        sql = "SELECT position FROM entries WHERE recorded_at <= ? ORDER BY recorded_at DESC, 1 DESC LIMIT 1"
        return self._database.value(sql, (to_micros(known_at),)) or 0

    def at(self, kind: type[R], position: int) -> Entry[R] | None:
        return next(self._read([kind], "position = :position", position=position), None)

    def latest(self, kind: type[R], subject: str, position: int = NEVER) -> Entry[R] | None:
        where = "subject = :subject AND kind = :kind AND position <= :position ORDER BY position DESC LIMIT 1"
        return next(self._read([kind], where, subject=subject, position=position), None)

    def at_any(self, kinds: Sequence[type[R]], position: int) -> Entry[R] | None:
        return next(self._read(kinds, "position = :position", position=position), None)

    def latest_any(self, kinds: Sequence[type[R]], subject: str, position: int = NEVER) -> Entry[R] | None:
        return next(filter(None, (self.latest(kind, subject, position) for kind in kinds)), None)

    def has(self, kind: type[Record], subject: str) -> bool:
        """True even if its key is gone."""
        sql = "SELECT 1 FROM entries WHERE subject = ? AND kind = ?"
        return bool(self._database.value(sql, (subject, kind.entry_kind)))

    def subjects_under(self, kind: type[Record], parent: str) -> list[str]:
        """Every subject that ever had an entry with this parent."""
        sql = "SELECT DISTINCT subject FROM entries WHERE parent = ? AND kind = ?"
        return [subject for (subject,) in self._database.execute(sql, (parent, kind.entry_kind))]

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
        return [(parent, from_micros(recorded_at)) for parent, recorded_at in rows]

    def last_position(self, workspace: str) -> int:
        return (
            self._database.value("SELECT max(position) FROM entries WHERE workspace = ?", (workspace,)) or 0
        )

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
            write = Write(self._database, self._keyring, before, key, self._clock())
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
            return self._is_signed(self.head())

    def _require_signed(self, head: Head) -> None:
        # Writing on would sign the cut ledger, and hide the loss.
        if not self._is_signed(head):
            raise Damaged(
                "The end of the ledger is not the one that was last written. Run `memvault verify`."
            )

    def _is_signed(self, head: Head) -> bool:
        signature = self._markers.get(_HEAD_MARKER)
        return (
            head.position == 0 if signature is None else hmac.compare_digest(signature, self._signature(head))
        )

    def _signature(self, head: Head) -> bytes:
        return self._signer.fingerprint("head", str(head.position), head.hash.hex())

    def _pages(
        self, kinds: Sequence[type[R]], where: str, after: int = 0, **values: Any
    ) -> Iterator[Entry[R]]:
        """Page by page, so that no long read holds up a checkpoint or fills the memory."""
        where += f" AND position > :after AND position <= :position ORDER BY position LIMIT {PAGE_ENTRIES}"
        while True:
            entries_read = 0
            for entry in self._read(kinds, where, after=after, **values):
                entries_read, after = entries_read + 1, entry.position
                yield entry
            if entries_read < PAGE_ENTRIES:
                return

    def _read(self, kinds: Sequence[type[R]], where: str, **values: Any) -> Iterator[Entry[R]]:
        by_name = {kind.entry_kind: kind for kind in kinds}
        rows = self._database.execute(f"{_SELECT} AND {where}", {"kind": kinds[0].entry_kind, **values})
        for *columns, body, wrapped in rows.fetchall():
            header = Header(*columns)
            if kind := by_name.get(header.kind):
                yield _entry(
                    header, kind.model_validate_json(unseal_body(self._keyring, header, body, wrapped))
                )


class Write:
    def __init__(self, database: Database, keyring: Keyring, head: Head, key: bytes, clock: datetime) -> None:
        self._database = database
        self._keyring = keyring
        self._first_position = head.position + 1
        self.head = head
        self.key = key
        self.now = from_micros(max(to_micros(clock), head.recorded_at + 1))
        self.is_repeat = bool(database.value("SELECT 1 FROM entries WHERE write_key = ?", (key,)))

    def append(
        self, subject: str, record: R, *, workspace: str | None = None, parent: str | None = None
    ) -> Entry[R]:
        position = self.head.position + 1
        header = Header(
            position=position,
            recorded_at=to_micros(self.now),
            kind=record.entry_kind,
            subject=subject,
            workspace=workspace,
            parent=parent,
            replaces=self._database.value(
                _PREVIOUS_VERSION,
                (subject, record.entry_kind),
            ),
            write_key=self.key if position == self._first_position else None,
        )
        plain = record.model_dump_json(exclude_none=True).encode()
        body = self._keyring.get_or_create(subject).seal(plain, header.identity)
        self.head = Head(position, header.recorded_at, link(self.head.hash, header, body))
        self._database.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*header, self.head.hash, body)
        )
        return _entry(header, record)

    def revise(self, entry: Entry[Record], record: R) -> Entry[R]:
        return self.append(entry.subject, record, workspace=entry.workspace, parent=entry.parent)


def unseal_body(keyring: Keyring, header: Header, body: bytes, wrapped_key: bytes) -> bytes:
    try:
        return keyring.unwrap(header.subject, wrapped_key).unseal(body, header.identity)
    except BrokenSeal:
        raise Damaged(f"Ledger entry {header.position} is damaged. Run `memvault verify`.") from None


def _entry(header: Header, record: R) -> Entry[R]:
    return Entry(
        position=header.position,
        recorded_at=from_micros(header.recorded_at),
        subject=header.subject,
        workspace=header.workspace,
        parent=header.parent,
        replaces=header.replaces,
        record=record,
    )
