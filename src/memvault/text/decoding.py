"""Bytes to text, for a file whose encoding nothing declares. chardet says which it is.

Its first call takes a tenth of a second. What only programs write is read as `utf-8-sig` instead.
"""

import codecs
import re
from typing import NamedTuple

from memvault.errors import Unreadable

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class Decoded(NamedTuple):
    """A file's text, with LF line ends and no byte-order mark."""

    text: str
    warnings: tuple[str, ...] = ()
    """There are none where the bytes allow only this reading."""


def decode(content: bytes) -> Decoded:
    """Raises `Unreadable` for binary data."""
    import chardet

    content = content.removeprefix(codecs.BOM_UTF8)  # Under a wrong guess it would hide the front matter.
    content, warnings = _without_stray_bytes(content)
    # A terminal's colours, and the NULs with which a crash pads a file, are no sign of binary data.
    shown = content.replace(b"\x1b", b" ").replace(bytes(8), b"") or content
    encoding = chardet.detect(
        shown,
        max_bytes=len(shown) + 1,  # The first accent may come late.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7"],  # It is plain ASCII, as is the base64 that it would garble.
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise Unreadable("binary data, not text")
    text = content.decode(encoding, "replace").lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    if not encoding.startswith("utf") and not content.isascii():
        warnings.append(f"the encoding was guessed as {encoding}; save as UTF-8 if that is wrong")
    if (damage := text.find("\N{REPLACEMENT CHARACTER}")) >= 0:
        line = text.count("\n", 0, damage) + 1
        warnings.append(f"some characters could not be read, first on line {line}")
    return Decoded(text, tuple(warnings))


def _without_stray_bytes(content: bytes) -> tuple[bytes, list[str]]:
    """Windows text that was pasted into UTF-8. For one such byte, chardet would garble the whole file."""
    text = content.decode("utf-8", "surrogateescape")
    strays = list(_STRAY_BYTE.finditer(text))
    if not strays or b"\0" in content or sum(not char.isascii() for char in text) < 2 * len(strays):
        return content, []
    line = text.count("\n", 0, strays[0].start()) + 1
    mended = _STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)
    return mended.encode(), [f"bytes that are not valid UTF-8, first on line {line}, were read as cp1252"]
