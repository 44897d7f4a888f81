"""One key for each subject, wrapped by the master key. Destroying a key is how the vault forgets."""

from memvault.domain.errors import Damaged, WrongKey
from memvault.store.database import Database
from memvault.store.sealing import BrokenSeal, Key

_VAULT_SUBJECT = "vault"


class Keyring:
    def __init__(self, database: Database, master: Key) -> None:
        self._database = database
        self._master = master
        self._vault_key = self._open_vault_key()

    def key_for_purpose(self, purpose: str) -> Key:
        """A key that lasts as long as the vault, whatever becomes of the master key."""
        return Key(self._vault_key.fingerprint("purpose", purpose))

    def get(self, subject: str) -> Key | None:
        wrapped = self._database.value("SELECT wrapped FROM keyring WHERE subject = ?", (subject,))
        return None if wrapped is None else self.unwrap(subject, wrapped)

    def get_or_create(self, subject: str) -> Key:
        """Call inside a write, so that the key commits with what it seals."""
        if key := self.get(subject):
            return key
        key = Key.generate()
        wrapped = self._master.seal(key.material, f"key {subject}")
        self._database.execute("INSERT INTO keyring VALUES (?, ?)", (subject, wrapped))
        return key

    def unwrap(self, subject: str, wrapped: bytes) -> Key:
        try:
            return Key(self._master.unseal(wrapped, f"key {subject}"))
        except BrokenSeal:
            raise Damaged(f"The key of {subject} is damaged. Run `memvault verify`.") from None

    def _open_vault_key(self) -> Key:
        try:
            if key := self.get(_VAULT_SUBJECT):
                return key
        except Damaged:
            raise WrongKey(
                "The master key does not open this vault. Put back the key that the vault was made with."
            ) from None
        with self._database.writing():
            if self._database.value("SELECT 1 FROM entries") and not self.get(_VAULT_SUBJECT):
                raise Damaged("The vault's own key is missing from its keyring. Restore it from a copy.")
            return self.get_or_create(_VAULT_SUBJECT)
