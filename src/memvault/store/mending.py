"""Putting back damaged entries, keys and snapshot files, and nothing else.

No copy is trusted. An entry must fit the vault's own chain, a key must open its entries, and a file must open
with its key. A purged subject has no key to mend, so nothing of it comes back.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol

from memvault.domain.clock import NEVER
from memvault.store.chain import Head, LedgerRow, hashes_before, link, rows_between
from memvault.store.damage import ChainFault, Problem, chain_faults, opens, purge_positions
from memvault.store.keyring import KeyRow, wrap
from memvault.store.losses import renew_last_versions
from memvault.store.markers import MASKED_COPY, RULES_MARKER
from memvault.store.rows import insert
from memvault.store.sealing import Key, flipped_cells, single_flips
from memvault.store.snapshots import snapshot_path
from memvault.store.store import SNAPSHOT_FOLDER, Store

_TRIGGERS = "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = 'entries'"


class Backup(Protocol):
    """Where good copies may be had, newest first. None is trusted."""

    def stretches(self, position: int) -> Iterator[dict[int, LedgerRow]]: ...

    def key(self, subject: str) -> Key | None: ...

    def files(self, file_name: str) -> Iterator[bytes]: ...


class Mender:
    """Puts back what is damaged, and counts it. Where no backup helps, it tries to undo one flipped bit."""

    def __init__(self, store: Store, backups: Sequence[Backup]) -> None:
        self._store = store
        self._database = store.database
        self._keyring = store.keyring
        self._backups = backups

    def indexes(self) -> int:
        """SQLite's own, which must agree with the table before a row of it can be changed."""
        if not self._database.structural_problems():
            return 0
        self._database.execute("REINDEX")
        return 0 if self._database.structural_problems() else 1

    def entries(self) -> int:
        mended = 0
        for fault in self._faults(Problem.UNLINKED, Problem.MISSING):
            position = fault.position
            # Past a gap the walk could check nothing, so go on for as long as there is something to mend.
            while not self._is_linked(position) and (row := next(self._true_rows(position), None)):
                self._replace(row)
                mended, position = mended + 1, position + 1
        with self._database.writing():
            head = self._store.ledger.head()
            is_whole = self._database.value("SELECT count(*) FROM entries") == head.position
            if is_whole and self._store.ledger.is_signed(head):  # Then the notes of them are what is damaged.
                renew_last_versions(self._database)
        return mended

    def keys(self) -> int:
        """Call after `entries`, since those are what tells a right key."""
        purged_at, keyring = purge_positions(self._database, self._keyring), self._keyring
        unopened = [each.row for each in self._faults(Problem.BROKEN_SEAL, Problem.KEYLESS) if each.row]
        last_rows = {row.header.subject: row for row in unopened if self._is_linked(row.header.position)}
        mended = 0
        for subject in (*keyring.damaged_own_keys(), *last_rows):
            row, since = last_rows.get(subject), purged_at.get(subject, 0)
            for wrapped in (wrap(keyring.master, subject, key) for key in self._keys_of(subject)):
                if row is None or opens(keyring, row.header, row.body, wrapped):
                    mended += keyring.put_back(KeyRow(subject, wrapped, since))
                    break
        return mended

    def masked_copies(self) -> int:
        """Call after `keys`. An entry that opens as it was written has only its masked copy damaged."""
        mended = 0
        for row in (each.row for each in self._faults(Problem.BROKEN_SEAL) if each.row):
            if opens(self._keyring, row.header, row.body, self._keyring.wrapped(row.header.subject) or b""):
                sql = (
                    f"DELETE FROM markers WHERE name = (SELECT {MASKED_COPY} FROM entries WHERE position = ?)"
                )
                with self._database.writing():
                    self._store.markers.clear(RULES_MARKER)
                    mended += self._database.execute(sql, (row.header.position,)).rowcount
        return mended

    def files(self) -> int:
        snapshots = self._store.snapshots
        return sum(
            any(snapshots.put_back(name, content) for content in self._files_named(name))
            for name in snapshots.damaged_files()
        )

    def _faults(self, *problems: Problem) -> list[ChainFault]:
        faults = chain_faults(self._database, self._keyring, 0, NEVER)
        return [fault for fault in faults if fault.problem in problems]

    def _row(self, position: int) -> LedgerRow | None:
        return next(iter(rows_between(self._database, position - 1, position)), None)

    def _is_linked(self, position: int) -> bool:
        row = self._row(position)
        return row is not None and _follows(row, hashes_before(self._database, position))

    def _true_rows(self, position: int) -> Iterator[LedgerRow]:
        previous, damaged = set(hashes_before(self._database, position)), self._row(position)
        for stretch in (each for backup in self._backups for each in backup.stretches(position)):
            row, before = stretch[position], stretch.get(position - 1)
            # A hash of ours vouches for all that a backup has up to it.
            is_ours = any(self._is_ours(later) for at, later in stretch.items() if at >= position)
            if is_ours and _follows(row, (*previous, *([before.hash] if before else ()))):
                yield row
        if damaged:
            rehashed = (damaged._replace(hash=link(each, damaged.header, damaged.body)) for each in previous)
            yield from filter(self._is_built_on, rehashed)
            guesses = (LedgerRow.of((position, *cells)) for cells in flipped_cells(damaged.cells[1:]))
            yield from (row for row in guesses if row.hash == damaged.hash and _follows(row, previous))

    def _is_ours(self, row: LedgerRow) -> bool:
        stored = self._row(row.header.position)
        return (stored is not None and stored.hash == row.hash) or self._is_built_on(row)

    def _is_built_on(self, row: LedgerRow) -> bool:
        """Whether the next entry, or else the signed head, confirms its hash."""
        position = row.header.position
        if later := self._row(position + 1):
            return _follows(later, [row.hash])
        return self._store.ledger.is_signed(Head(position, row.header.recorded_at, row.hash))

    def _replace(self, row: LedgerRow) -> None:
        with self._database.writing():
            triggers = self._database.execute(_TRIGGERS).fetchall()
            for name, _ in triggers:
                self._database.execute(f"DROP TRIGGER {name}")
            self._database.execute("DELETE FROM entries WHERE position = ?", (row.header.position,))
            insert(self._database, "entries", [row.cells])
            for _, definition in triggers:
                self._database.execute(definition)

    def _keys_of(self, subject: str) -> Iterator[Key]:
        own = self._keyring.unflipped(subject, self._keyring.wrapped(subject) or b"")
        return filter(None, chain([own], (backup.key(subject) for backup in self._backups)))

    def _files_named(self, name: str) -> Iterator[bytes]:
        yield from (content for backup in self._backups for content in backup.files(name))
        path = snapshot_path(self._store.directory / SNAPSHOT_FOLDER, name)
        if path.exists():
            yield from single_flips(path.read_bytes())


def _follows(row: LedgerRow, previous_hashes: Iterable[bytes]) -> bool:
    return any(link(each, row.header, row.body) == row.hash for each in previous_hashes)
