"""The vault's keys: one for each subject, wrapped by the master key. Destroying one is how it forgets."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from memvault.domain.recovery import WAY_OUT
from memvault.errors import Damaged, WrongKey
from memvault.store.chain import Header
from memvault.store.database import Database
from memvault.store.migrations import KEYRING_COLUMNS
from memvault.store.sealing import BrokenSeal, Key, single_flips

NAMES, SNAPSHOT_NAMES = "names", "snapshot names"
_VAULT_SUBJECT = "vault"


class KeyRow(NamedTuple):
    """One subject's key, as it is stored."""

    subject: str
    wrapped: bytes | None
    """`None` once it is destroyed."""
    since: int
    """Entries before this position were sealed with a key that is gone."""


class Keyring:
    """The table of keys, and the keys that are derived from the vault's own."""

    def __init__(self, database: Database, master: Key) -> None:
        self.master = master
        self._database = database
        self._vault_key = self._open_vault_key()

    def key_for_purpose(self, purpose: str) -> Key:
        """A key that lasts as long as the vault, whatever becomes of the master key."""
        return Key(self._vault_key.fingerprint("purpose", purpose))

    def naming_key(self, purpose: str) -> Key:
        """A key that ids are derived with. Never keep it: another process may load an export."""
        subject = f"adopted {purpose}"
        return self._database.once(subject, lambda: self._own_key(subject) or self.key_for_purpose(purpose))

    def adopt_naming_key(self, purpose: str, key: Key) -> None:
        subject = f"adopted {purpose}"
        self._database.execute(
            "INSERT OR REPLACE INTO keyring VALUES (?, ?, 0)", (subject, wrap(self.master, subject, key))
        )

    def get(self, subject: str) -> Key | None:
        wrapped = self.wrapped(subject)
        return None if wrapped is None else self.unwrap(subject, wrapped)

    def wrapped(self, subject: str) -> bytes | None:
        sql = "SELECT CAST(wrapped AS BLOB) FROM keyring WHERE subject = ?"
        wrapped: bytes | None = self._database.value(sql, (subject,))
        return wrapped

    def is_damaged(self, subject: str) -> bool:
        try:
            self.get(subject)
        except Damaged:
            return True
        return False

    def damaged_own_keys(self) -> tuple[str, ...]:
        subjects = (_VAULT_SUBJECT, f"adopted {NAMES}", f"adopted {SNAPSHOT_NAMES}")
        return tuple(filter(self.is_damaged, subjects))

    def disposable(self, subject: str) -> Key:
        """The key of something that can be made again. A damaged one is replaced."""
        if self.is_damaged(subject):
            self.drop(subject)
        return self.get_or_create(subject)

    def drop(self, subject: str) -> None:
        """For a key that opens nothing any more, so that its subject can be given a new one."""
        self._database.execute("DELETE FROM keyring WHERE subject = ?", (subject,))

    def put_back(self, row: KeyRow) -> bool:
        """False if the row is sound as it is, or if a purge that `row` knows nothing of has destroyed it."""
        with self._database.writing():
            sql = "SELECT wrapped IS NULL, since FROM keyring WHERE subject = ?"
            is_destroyed, since = self._database.execute(sql, (row.subject,)).fetchone() or (False, None)
            if is_destroyed and since != row.since:
                return False
            if not is_destroyed and since == row.since and not self.is_damaged(row.subject):
                return False
            self._database.execute("INSERT OR REPLACE INTO keyring VALUES (?, ?, ?)", row)
        return True

    def get_or_create(self, subject: str) -> Key:
        """Inside a write, the key commits with what it seals."""
        if key := self.get(subject):
            return key
        key = Key.generate()
        created = self._database.execute(
            """INSERT INTO keyring VALUES (?, ?, 0)
            ON CONFLICT DO UPDATE SET wrapped = excluded.wrapped WHERE wrapped IS NULL""",
            (subject, wrap(self.master, subject, key)),
        )
        return key if created.rowcount else self.get_or_create(subject)

    def unwrap(self, subject: str, wrapped: bytes) -> Key:
        if key := unwrapped(self.master, subject, wrapped):
            return key
        raise Damaged(f"The key of {subject} is damaged. {WAY_OUT}")

    def unflipped(self, subject: str, wrapped: bytes) -> Key | None:
        """The key, even if one bit of it has flipped."""
        keys = (unwrapped(self.master, subject, each) for each in (wrapped, *single_flips(wrapped)))
        return next(filter(None, keys), None)

    def unseal_body(self, header: Header, body: bytes, wrapped: bytes) -> bytes:
        try:
            return self.unwrap(header.subject, wrapped).unseal(body, header.identity)
        except BrokenSeal:
            raise Damaged(f"Ledger entry {header.position} is damaged. {WAY_OUT}") from None

    def was_destroyed(self, subject: str) -> bool:
        return bool(self._database.value("SELECT wrapped IS NULL FROM keyring WHERE subject = ?", (subject,)))

    def destroyed_among(self, subjects: Iterable[str]) -> set[str]:
        sql = """SELECT subject FROM keyring
            WHERE subject IN (SELECT value FROM json_each(?)) AND wrapped IS NULL"""
        return {subject for (subject,) in self._database.execute(sql, (json.dumps([*subjects]),))}

    def destroy(self, subjects: Iterable[str], position: int) -> None:
        """Call inside the write that records it, at `position`."""
        for subject in subjects:
            self._database.execute("INSERT OR REPLACE INTO keyring VALUES (?, NULL, ?)", (subject, position))
        self._rewrite_table()

    def rewrap(self, master: Key) -> None:
        """Call inside a write, with the vault open nowhere else."""
        for subject, wrapped, _ in self.rows():
            if wrapped:
                rewrapped = wrap(master, subject, self.unwrap(subject, wrapped))
                self._database.execute(
                    "UPDATE keyring SET wrapped = ? WHERE subject = ?", (rewrapped, subject)
                )
        self._rewrite_table()
        self.master = master

    def rows(self) -> list[KeyRow]:
        return [KeyRow(*row) for row in self._database.execute("SELECT subject, wrapped, since FROM keyring")]

    def _rewrite_table(self) -> None:
        """A page that was split keeps stale copies of cells. Those of a dropped table are zeroed."""
        for statement in (
            f"CREATE TABLE next_keyring {KEYRING_COLUMNS}",
            "INSERT INTO next_keyring SELECT * FROM keyring ORDER BY subject",
            "DROP TABLE keyring",
            "ALTER TABLE next_keyring RENAME TO keyring",
        ):
            self._database.execute(statement)

    def _own_key(self, subject: str) -> Key | None:
        """Everything hangs on such a key, so it is read through a flipped bit."""
        try:
            return self.get(subject)
        except Damaged:
            if key := self.unflipped(subject, self.wrapped(subject) or b""):
                return key
            raise

    def _open_vault_key(self) -> Key:
        try:
            if key := self._own_key(_VAULT_SUBJECT):
                return key
        except Damaged:
            raise WrongKey(
                "The master key does not open this vault. Put back the key that the vault was made with."
            ) from None
        with self._database.writing():
            if self._database.value("SELECT 1 FROM entries") and not self.get(_VAULT_SUBJECT):
                raise Damaged("The vault's own key is missing from its keyring. Restore it from a backup.")
            return self.get_or_create(_VAULT_SUBJECT)


def wrap(master: Key, subject: str, key: Key) -> bytes:
    return master.seal(key.material, f"key {subject}")


def unwrapped(master: Key, subject: str, wrapped: bytes | None) -> Key | None:
    """`None` if it is destroyed or damaged."""
    try:
        return Key(master.unseal(wrapped or b"", f"key {subject}"))
    except BrokenSeal:
        return None


class Signer:
    """The vault's Ed25519 key. What it signs can be checked with the public key alone."""

    def __init__(self, keyring: Keyring) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(keyring.key_for_purpose("signing").material)
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def sign(self, message: bytes) -> str:
        return self._key.sign(message).hex()


def is_signed_by(public_key: str, message: bytes, signature: str) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key)).verify(
            bytes.fromhex(signature), message
        )
    except (InvalidSignature, ValueError):
        return False
    return True
