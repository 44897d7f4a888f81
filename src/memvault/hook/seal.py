"""AES-GCM under this client's own key, for its spools and its cached briefs."""

import os
from binascii import a2b_base64, b2a_base64
from typing import TYPE_CHECKING

from memvault.disk import create_file_once, read_if_present

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
else:
    try:  # The very same class, without the package of every other cipher that its public name loads.
        from cryptography.hazmat.bindings._rust import openssl

        AESGCM = openssl.aead.AESGCM
    except (ImportError, AttributeError):
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_KEY_BYTES, _NONCE_BYTES = 32, 12


class Seal:
    """This client's key, bound to one purpose. The key is made at its first use."""

    def __init__(self, home: str, purpose: str) -> None:
        path = os.path.join(home, "agents.key")
        if not os.path.exists(path):
            create_file_once(path, os.urandom(_KEY_BYTES))
        key = read_if_present(path) or b""
        if len(key) != _KEY_BYTES:
            raise OSError(0, "agents.key is damaged; restore it, or delete it to start with a new one")
        self._cipher = AESGCM(key)
        self._key = key
        self._purpose = purpose.encode()

    def name(self, text: str) -> str:
        """For a file that stands for `text`. It confirms no guess at it."""
        import hmac

        return hmac.digest(self._key, b"name\0%b\0%b" % (self._purpose, text.encode()), "sha256")[:16].hex()

    def close(self, content: bytes) -> bytes:
        """As one line of text, without a line end."""
        nonce = os.urandom(_NONCE_BYTES)
        return b2a_base64(nonce + self._cipher.encrypt(nonce, content, self._purpose), newline=False)

    def open(self, line: bytes) -> bytes | None:
        """None if it is damaged, or was sealed under another key or for another purpose."""
        from cryptography.exceptions import InvalidTag

        try:
            sealed = a2b_base64(line)
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], self._purpose)
        except (InvalidTag, ValueError):
            return None
