"""Keys and key files, and AES-256-GCM with each ciphertext bound to the identity of what it holds.

A seal or the chain's hash also tells the right guess at a flipped bit, so one can be undone by trying each.
"""

import hashlib
import hmac
import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from memvault.disk import create_file_once
from memvault.errors import WrongKey

KEY_BYTES = 32
NONCE_BYTES = 12

GUESSED_BYTES_MAX = 16_384
"""Trying every bit takes time that grows with the square of the size."""

_SEALED = "scrypt"
_SALT_BYTES = 16


class BrokenSeal(Exception):
    """The key is wrong, the bytes were altered, or they belong to something else."""


class Key:
    """A secret key, which seals, unseals and derives names."""

    def __init__(self, material: bytes) -> None:
        self.material = material
        self._cipher = AESGCM(material)

    @classmethod
    def generate(cls) -> "Key":
        return cls(os.urandom(KEY_BYTES))

    def seal(self, plain: bytes, identity: str) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, identity.encode())

    def unseal(self, sealed: bytes, identity: str) -> bytes:
        view = memoryview(sealed)
        try:
            return self._cipher.decrypt(view[:NONCE_BYTES], view[NONCE_BYTES:], identity.encode())
        except (InvalidTag, ValueError):
            raise BrokenSeal from None

    def fingerprint(self, *parts: str) -> bytes:
        """A name for `parts` that confirms no guess to someone without this key."""
        message = "".join(f"{len(part)}:{part}" for part in parts)
        return hmac.digest(self.material, message.encode(errors="surrogatepass"), "sha256")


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


def single_flips(content: bytes) -> Iterator[bytes]:
    """None of what is too large."""
    for index, byte in enumerate(content if len(content) <= GUESSED_BYTES_MAX else b""):
        before, after = content[:index], content[index + 1 :]
        for bit in range(8):
            yield b"%b%c%b" % (before, byte ^ 1 << bit, after)


def flipped_cells(cells: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """The row, with each bit of each cell flipped in turn."""
    for index, cell in enumerate(cells):
        for flipped in _flips_of(cell):
            yield (*cells[:index], flipped, *cells[index + 1 :])


def _flips_of(cell: object) -> Iterator[object]:
    match cell:
        case bytes():
            yield from single_flips(cell)
        case int():
            yield from (
                int.from_bytes(each, signed=True) for each in single_flips(cell.to_bytes(8, signed=True))
            )
        case str() if not cell.isascii():  # Its top bit, after which the byte could not be read.
            yield from (cell.replace("\N{REPLACEMENT CHARACTER}", chr(code)) for code in range(128))
        case str():
            yield from (each.decode() for each in single_flips(cell.encode()) if each.isascii())


def is_flip_of(one: bytes, other: bytes) -> bool:
    """Whether they differ in one bit at most."""
    return len(one) == len(other) and (int.from_bytes(one) ^ int.from_bytes(other)).bit_count() <= 1
