"""Bytes to text, for a file whose encoding nothing declares. chardet alone says which it is.

Its first call takes a tenth of a second. A format that is defined as UTF-8 is read as `utf-8-sig` instead.
"""

import codecs
from typing import NamedTuple

from memvault.errors import Unreadable


class Decoded(NamedTuple):
    """A file's text, with LF line ends and no byte-order mark."""

    text: str
    warnings: tuple[str, ...] = ()
    """There are none where the bytes allow only this reading."""


def decode(content: bytes) -> Decoded:
    """Raises `Unreadable` for binary data."""
    import chardet

    content = content.removeprefix(codecs.BOM_UTF8)  # Under a wrong guess it would hide the front matter.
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

    warnings = []
    if not encoding.startswith("utf") and not content.isascii():
        warnings.append(f"the encoding was guessed as {encoding}; save as UTF-8 if that is wrong")
    if (damage := text.find("\N{REPLACEMENT CHARACTER}")) >= 0:
        line = text.count("\n", 0, damage) + 1
        warnings.append(f"some characters could not be read, first on line {line}")
    return Decoded(text, tuple(warnings))
