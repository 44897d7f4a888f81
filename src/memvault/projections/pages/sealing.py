"""A page's front matter says which page it is, and holds a checksum of the whole.

So a page shows by itself whether it was edited, whichever machine wrote it and however it came here.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

import yaml

ID_CHARS, CHECKSUM_CHARS = 12, 8
SEAL = re.compile(rf"""^\s*memvault: *["']?p([0-9a-f]{{{ID_CHARS}}})-([0-9a-f]{{{CHECKSUM_CHARS}}})""", re.M)
_SEARCHED_CHARS = 8_000


class Seal(NamedTuple):
    page: str
    checksum: str
    is_intact: bool


def sealed_page(page_id: str, properties: Mapping[str, object], body: str) -> str:
    fields = yaml.safe_dump(dict(properties), sort_keys=False, allow_unicode=True, width=1_000)
    before, after = f"---\n{fields}memvault: p{page_id}-", f"\n---\n\n{body}\n"
    return before + _checksum(before + after) + after


def seal_of(text: str) -> Seal | None:
    found = SEAL.search(text, 0, _SEARCHED_CHARS)
    if found is None:
        return None
    return Seal(found[1], found[2], found[2] == _checksum(text[: found.start(2)] + text[found.end(2) :]))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode(errors="replace")).hexdigest()[:CHECKSUM_CHARS]
