"""Finding tokens that have no name and no known shape, by how random they are.

Ids, hashes and encoded data are random too. What stands around them tells them apart.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from memvault.text.secrets.values import LINE_NUMBER, Span

_RUN_CHARS_MIN = 15
_TOKEN_CHARS_MIN = 20
_TOKEN_CHARS_MAX = 256
_WRAPPED_CHARS_MIN = 60
"""Encoded data is broken into lines at least this long."""
_CONTEXT_CHARS = 80

_LETTERS = bytes(range(ord("a"), ord("z") + 1))
_ALPHABET = _LETTERS + _LETTERS.upper() + b"0123456789_+/~-"
_CLASSES = bytes.maketrans(_ALPHABET, b"a" * 26 + b"A" * 26 + b"0" * 10 + b"-" * 5)
_RUNS = bytes(ord("a" if byte in _ALPHABET else " ") for byte in range(256))
_ESCAPE = r"(?<=\\)[nrt]|(?<=%)[0-9A-F]{2}|(?<=[\[;])\d\d?m"

_PREFIX = r"(?:[A-Za-z][a-z]{0,11}\d{0,2}[_-]|[A-Z]{2,8}[_-]){0,3}"
_PREFIXED_HEX = r"(?:[0-9a-f]{16,}+-)?[0-9a-f]{32,}+(?:[_-][A-Za-z0-9]{1,16}){0,2}"
_HEX = r"(?i)(?:0x)?[0-9a-f]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LATER_PARTS = r"(?:[.:](?=[\w-]*[\dA-Z_-]|[\w-]{12})[\w-]{6,}+)*(?:=\w{6,}+|={0,2})"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# How hashes, public keys and the ids of agents' messages and calls begin.
_PUBLIC_OPENING = r"""(?x)
    (?i: sha\d* | md5 | blake\w{0,3} | hash | commit | id | pk | pub | (?:srv|mcp)?toolu | call | msg | req
       | resp | rs | fc | ws | ctc | item | chatcmpl | thread | turn | run | asst | file | org | proj | user
       | trace | evt | cus | sub | price | prod | acct | pi | ch | in | pm ) [_-]
  | AAAA[BCE] | age1 | bc1 | Qm\w{44}$ | baf[yk] | 0[0-7][0-9A-Z]{24}$ | c[a-z0-9]{24}$
"""
_PUBLIC_NAME = r"""(?x)
    (?: (?<![A-Za-z]) (?i: ids? | [ug]uid | sid | rev | ref | h1 | md5 | sha-?\d* | pub | base64 | nonce )
      | (?<=[a-z]) I[dD]s?
      | (?i: hash | digest | sum | integrity | fingerprint | signature | commit | revision | cursor | etag
           | boundary | (?:page|next)[ _-]?token
           | (?:public|publishable|site|host|cache|idempotency)[ _-]?key ) )
    (?: [ ]is | [ ]was )? [\W_]{1,12} \Z
"""
_SECRET_NAME = r"(?i)(?:\b|_)(?:tokens?|secrets?|passwords?|credentials?|(?:api)?key)\b"
_FIRST_OF_A_PAIR = r"""\b(\w{15,}+)(?:[.:]|["'], ?["'])\Z"""
_HASH_WORD = r"(?i)hash|digest|sha-?\d|md5|checksum|commit|fingerprint|\bid\b"
# A mask may have taken the start of an address with it.
_INSIDE_A_LOCATION = r"(?:://|www\.|\[secret\])[^\s\"'<>]*\Z|(?:[\w~.]\\|[/~]\.?|/[\w.@-]*[.@])\Z"
_FILE_ENDING = r"\.[a-z][a-z\d]{0,4}(?![\w-])|@\w|\("
_LINE_BREAK = r"""=*[ "',+\\]*(?:\n|\\n)[\s\d→>#*+"']*(?:b["'])?"""


def long_runs(text: str) -> list[Span]:
    """Of the characters that tokens are made of. This is many times quicker than a pattern."""
    marks, least = text.encode("ascii", "replace").translate(_RUNS) + b" ", b"a" * _RUN_CHARS_MIN
    runs, end = [], 0
    while (start := marks.find(least, end)) >= 0:
        end = marks.find(b" ", start)
        runs.append((start, end))
    return runs


def random_tokens(text: str, runs: list[Span]) -> Iterator[Span]:
    for index, (start, end) in enumerate(runs):
        if not _TOKEN_CHARS_MIN <= end - start <= _TOKEN_CHARS_MAX or not _may_be_random(text[start:end]):
            continue
        if escape := re.compile(_ESCAPE).match(text, start):
            start = escape.end()
        token, before = text[start:end], text[max(start - _CONTEXT_CHARS, 0) : start]
        if re.match(_PUBLIC_OPENING, token):
            continue
        if re.fullmatch(_HEX, token):
            neighbours = runs[max(index - 2, 0) : index + 3]
            is_secret = _is_named(token, before) or _is_key_file(text, (start, end), before, neighbours)
        else:
            is_secret = _is_random(token) and not _is_wrapped(text, runs[max(index - 1, 0) : index + 2])
        if is_secret and not is_public(token, before, text[end : end + _CONTEXT_CHARS]):
            rest = re.compile(_LATER_PARTS).match(text, end)
            yield start, rest.end() if rest else end


def _is_random(token: str) -> bool:
    body = re.sub(rf"^{_PREFIX}", "", token)
    if re.fullmatch(_PREFIXED_HEX if body != token else rf"[A-Za-z]{{2,6}}{_PREFIXED_HEX}", body):
        return True
    if re.fullmatch(r"[0-9a-f]{32}(?:-[a-z]{2}\d\d?|(?:-[0-9a-f]{8}){2})", body):
        return True
    if re.fullmatch(r"(?:[A-Z\d]{4,8}-){3,}[A-Z\d]{4,8}", token) and len({*map(len, token.split("-"))}) == 1:
        body = token.replace("-", "")  # In even groups, for typing.
    return sum(map(str.isalnum, body)) >= _TOKEN_CHARS_MIN and is_jumble(body)


def is_jumble(word: str) -> bool:
    """Whether it changes between capitals, small letters and digits more often than any name does."""
    pieces = re.findall(_PIECE, word)
    chars, numbers = sum(map(len, pieces)), sum(map(str.isdigit, pieces))
    if (len(word) - chars) * 6 > chars or re.search(r"[0-9a-f]{20}", word) or re.fullmatch(_HEX, word):
        return False
    is_short = chars < _TOKEN_CHARS_MIN  # It takes more to tell one from an abbreviation.
    if word.islower() or word.isupper():
        return word.isalnum() and numbers >= 3 and chars < 5 * len(pieces)
    if is_short and not (word.isalnum() and len(pieces) >= 6):
        return False
    in_words = sum(len(piece) for piece in pieces if len(piece) > 3 and re.search("[aeiou]", piece))
    return chars < (2.5 if is_short else 3.2) * len(pieces) and in_words * 2 < chars


def _may_be_random(run: str) -> bool:
    """Turns most names and paths down before any pattern is compiled."""
    classes = run.encode().translate(_CLASSES)
    changes = classes.count(b"aA") + classes.count(b"a0") + classes.count(b"A0")
    return changes >= 3 and classes.count(b"-") * 7 <= len(run)


def is_public(token: str, before: str, after: str) -> bool:
    """An id, a hash, a public key, or part of a path or address."""
    return bool(
        re.match(_FILE_ENDING, after)
        or re.search(r"(?:^|/)[a-z]{3,}/|^~?/[a-z]{3,}|^/[A-Z][a-z]{3,}/", token)
        or re.search(_PUBLIC_NAME, before)
        or re.search(_INSIDE_A_LOCATION, before)
        or re.search(r"(?:CERTIFICATE|PUBLIC KEY)-----[\s\\n]*\Z", before)
    )


def _is_wrapped(text: str, neighbours: list[Span]) -> bool:
    """Whether it is one line of a block of base64."""
    return any(
        end - start >= _WRAPPED_CHARS_MIN
        and not re.search("[_-]", text[start:end])
        and following - end < _CONTEXT_CHARS
        and re.fullmatch(_LINE_BREAK, text[end : following + text.startswith("\\n", following - 1)])
        for (start, end), (following, _) in pairwise(neighbours)
    )


def _is_named(digits: str, before: str) -> bool:
    """Hexadecimal digits are a hash or a UUID, unless they follow a token or talk of a secret."""
    if len(digits) < 32:
        return False
    sentence = re.split(r"[.!?]\s|\\n|[\"'],|[;{(]|(?<!:)\n", before)[-1]
    earlier = re.search(_FIRST_OF_A_PAIR, before)
    if earlier and _may_be_random(earlier[1]) and not earlier[1].islower():
        return True
    return bool(re.search(_SECRET_NAME, sentence)) and not re.search(_HASH_WORD, sentence)


def _is_key_file(text: str, span: Span, before: str, neighbours: list[Span]) -> bool:
    """What memvault's own key files hold: 64 digits on a line of their own, or a key under a passphrase."""
    start, end = span
    if end - start != 64:
        return re.search(r"scrypt [0-9a-f]{32} \Z", before) is not None
    if re.search(r"\.key\W{1,4}\Z", before):
        return True
    is_listed = sum(b - a == 64 and abs(a - start) < 3 * _CONTEXT_CHARS for a, b in neighbours) > 2
    is_alone = re.search(rf"(?:\A|\n){LINE_NUMBER}\Z", before) and text[end : end + 1] in "\r\n"
    return bool(is_alone) and not is_listed and not re.search(_HASH_WORD, before)
