"""Bytes to text, whatever editor or system saved them."""

import codecs
import re
from typing import NamedTuple

from memvault.errors import Unreadable

REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
SAMPLE_BYTES = 64 * 1024

_ENCODING_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # Before UTF-16, whose mark it starts with.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# Only those in real use: with more candidates, short files are guessed wrong more often.
_LEGACY_ENCODINGS = (
    *("cp932", "euc_jp", "gb18030", "big5", "cp949", "cp874"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8_r", "mac_roman"),
)
_BINARY_SIGNATURES = (
    b"%PDF-",
    b"PK\x03\x04",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"\x1f\x8b",
    b"\x7fELF",
    b"\xd0\xcf\x11",
)
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])  # All but those that terminals print.
_UNPRINTABLE = re.compile("[\0-\x06\x0e-\x19\x1c-\x1f\ue000-\uefff\ufffe\uffff]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\x00-\x7f]{6}|[\ufffdƒ]"  # Other scripts come out as runs of accents and signs.
    r"|[A-Za-z][¹³¾¿¥£¯ˆ‡‰][a-z]|[a-z][ŽŠŸÀ-Þ]"  # Other Latin code pages put signs and capitals in words.
)


class Decoded(NamedTuple):
    text: str
    warnings: tuple[str, ...] = ()


def decode(content: bytes) -> Decoded:
    """The text with LF line ends and no byte-order mark. Raises `Unreadable` for binary data."""
    text, warnings = _decode(content)
    return Decoded(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), warnings)


def _decode(content: bytes) -> Decoded:
    marked = next((name for mark, name in _ENCODING_BY_MARK.items() if content.startswith(mark)), None)
    encoding = marked or _wide_encoding(content[:SAMPLE_BYTES])
    if encoding in _WIDE_ENCODINGS:
        return _decode_as(content, encoding)
    if _is_binary(content):
        raise Unreadable("binary data, not text")
    try:
        return Decoded(content.decode())
    except UnicodeDecodeError:
        escaped = content.decode(errors="surrogateescape")
    if marked or _is_mostly_utf8(escaped):
        return _mend_utf8(escaped)
    return _decode_legacy(content)


def _wide_encoding(sample: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark shows in the NULs that pad spaces, line ends and Latin letters."""
    if b"\0" not in sample:
        return None
    shares = {encoding: _ascii_share(sample, encoding) for encoding in _WIDE_ENCODINGS}
    best = max(shares, key=shares.__getitem__)
    # Narrow text with stray NULs also decodes as UTF-16, to ideographs with a little ASCII among them.
    narrow = sample.replace(b"\0", b"").decode(errors="replace")
    looks_narrow = _is_printable(narrow) and narrow.count(REPLACEMENT) * 10 < len(narrow)
    return best if shares[best] > (0.5 if looks_narrow else 0) else None


def _ascii_share(sample: bytes, encoding: str) -> float:
    """Zero unless the sample is printable text in this encoding."""
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeDecodeError:
        return 0
    return len(text.encode("ascii", "ignore")) / len(text) if text and _is_printable(text) else 0


def _is_printable(text: str) -> bool:
    return _UNPRINTABLE.search(text) is None


def _is_binary(content: bytes) -> bool:
    sample = content[:SAMPLE_BYTES].rstrip(b"\0")  # A crash can leave a text file padded with NULs.
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES + b"\0"))
    only_nuls = bool(content) and not sample
    return only_nuls or content.startswith(_BINARY_SIGNATURES) or controls > 2 + len(sample) // 25


def _decode_as(content: bytes, encoding: str) -> Decoded:
    try:
        return Decoded(content.decode(encoding))
    except UnicodeDecodeError:
        warning = f"some bytes are not valid {encoding}, and were replaced"
        return Decoded(content.decode(encoding, "replace"), (warning,))


def _is_mostly_utf8(escaped: str) -> bool:
    """Legacy text seldom forms valid UTF-8 by chance: for about one character in four at worst."""
    not_ascii = len(escaped) - len(escaped.encode("ascii", "ignore"))
    stray = len(escaped) - len(escaped.encode("utf-8", "ignore").decode())
    return not_ascii >= 2 * stray


def _mend_utf8(escaped: str) -> Decoded:
    """Stray bytes are most often Windows text pasted into a UTF-8 file."""
    first = _ESCAPED_BYTE.search(escaped)
    line = escaped.count("\n", 0, first.start() if first else 0) + 1
    as_cp1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
    warning = f"bytes that are not valid UTF-8, first on line {line}, were read as cp1252"
    return Decoded(escaped.translate(as_cp1252), (warning,))


def _decode_legacy(content: bytes) -> Decoded:
    western = content.decode("cp1252", "replace")
    if _reads_as_western(western):
        return _decode_as(content, "cp1252")

    from charset_normalizer import from_bytes

    guess = from_bytes(content, cp_isolation=list(_LEGACY_ENCODINGS)).best()
    encoding = guess.encoding if guess else "cp1252"
    text, warnings = _decode_as(content, encoding)
    return Decoded(
        text, (f"the encoding was guessed as {encoding}; save as UTF-8 if that is wrong", *warnings)
    )


def _reads_as_western(text: str) -> bool:
    """Statistical detection often takes short Western text for something else, so this is asked first."""
    first = _NOT_ASCII.search(text)
    start = max(first.start() - 1, 0) if first else 0
    sample = text[start : start + SAMPLE_BYTES]
    not_ascii = len(_NOT_ASCII.findall(sample))
    oddities = len(_NOT_WESTERN.findall(sample))
    return not_ascii == 1 or oddities * 25 <= not_ascii
