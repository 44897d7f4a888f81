"""AES-256-GCM, with each ciphertext bound to the identity of what it holds."""

import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KEY_BYTES = 32
NONCE_BYTES = 12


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
