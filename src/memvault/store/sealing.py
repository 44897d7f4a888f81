"""AES-256-GCM, with each ciphertext bound to the identity of what it holds.

Undoing one flipped bit by trying each. A seal or the chain's hash tells the right one.
"""

import hmac
import os
from collections.abc import Iterator, Sequence
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KEY_BYTES = 32
NONCE_BYTES = 12

GUESSED_BYTES_MAX = 16_384
"""Trying every bit takes time that grows with the square of the size."""


class BrokenSeal(Exception):
    """The key is wrong, the bytes were altered, or they belong to something else."""


class Key:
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
