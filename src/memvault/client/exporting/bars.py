"""The bars on forgotten files' places, sealed for this machine.

Whoever can read a bar can try paths against it. A file's place includes its client, so a bar is of use only
on the machine that the file lay on, and that machine's id is a secret which no export holds.
"""

import base64
import hashlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import TypeAdapter

from memvault.client.identity import machine_id
from memvault.protocol.exporting import PlaceBar

_BARS = TypeAdapter(tuple[PlaceBar, ...])


def sealed_bars(bars: tuple[PlaceBar, ...], public_key: str) -> bytes:
    """The same bars give the same bytes."""
    return base64.encodebytes(_cipher().encrypt(_BARS.dump_json(bars), [public_key.encode()]))


def opened_bars(sealed: bytes, public_key: str) -> tuple[PlaceBar, ...] | None:
    """`None` on another machine."""
    try:
        return _BARS.validate_json(_cipher().decrypt(base64.b64decode(sealed), [public_key.encode()]))
    except (InvalidTag, ValueError):
        return None


def _cipher() -> AESSIV:
    return AESSIV(hashlib.sha512(f"memvault export bars {machine_id()}".encode()).digest())
