"""Key files: a key in hex, or a master key sealed under a passphrase."""

import hashlib
import os
import unicodedata
from pathlib import Path

from memvault.disk import create_file_once
from memvault.errors import WrongKey
from memvault.store.sealing import KEY_BYTES, BrokenSeal, Key

_SEALED = "scrypt"
_SALT_BYTES = 16


def create_master_key(path: Path, passphrase: str | None) -> None:
    if not path.exists():
        create_file_once(path, key_file_content(Key.generate(), passphrase))


def key_file_content(key: Key, passphrase: str | None = None) -> bytes:
    if not passphrase:
        return f"{key.material.hex()}\n".encode()
    salt = os.urandom(_SALT_BYTES)
    return (
        f"{_SEALED} {salt.hex()} {_stretched(passphrase, salt).seal(key.material, 'master').hex()}\n".encode()
    )


def load_key(path: Path, passphrase: str | None = None) -> Key:
    try:
        text = path.read_text("ascii", "ignore").replace("\0", "").strip()  # Whatever an editor saved it as.
        material = _unsealed(path, text, passphrase) if text.startswith(_SEALED) else bytes.fromhex(text)
    except FileNotFoundError:
        raise WrongKey(f"The key file {path} is missing. Put it back, or restore from a backup.") from None
    except ValueError:
        material = b""
    if len(material) != KEY_BYTES:
        raise WrongKey(f"{path} is not a key file: it should hold {2 * KEY_BYTES} hexadecimal digits.")
    return Key(material)


def _unsealed(path: Path, text: str, passphrase: str | None) -> bytes:
    _, salt, sealed = text.split()
    if not passphrase:
        raise WrongKey(f"{path} is under a passphrase. Give it in MEMVAULT_PASSPHRASE.")
    try:
        return _stretched(passphrase, bytes.fromhex(salt)).unseal(bytes.fromhex(sealed), "master")
    except BrokenSeal:
        raise WrongKey(f"The passphrase does not open {path}.") from None


def _stretched(passphrase: str, salt: bytes) -> Key:
    secret = unicodedata.normalize("NFKC", passphrase).encode(errors="replace")
    return Key(hashlib.scrypt(secret, salt=salt, n=2**17, r=8, p=1, maxmem=2**28, dklen=KEY_BYTES))
