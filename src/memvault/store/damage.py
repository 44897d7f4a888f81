"""The damage that has been met, kept in a sealed marker so that every process withholds the same."""

import secrets
import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from memvault.domain.recovery import Findings
from memvault.store.chain_check import Fault
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.markers import Markers
from memvault.store.sealing import BrokenSeal
from memvault.store.survey import survey

_MARKER = "damage"
_NOTHING = Findings()


class DamageLog:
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

    def survey(self, faults: Iterable[Fault] | None = None) -> Findings:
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
