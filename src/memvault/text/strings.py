"""Strings as every layer needs them: fit to store, counted in tokens, and worded for people."""

import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Every hook loads this module, so it neither imports nor compiles what few need.
    from datetime import datetime

BYTES_PER_TOKEN = 3.5


def without_surrogates(text: str) -> str:
    """Lone surrogates cannot be stored as UTF-8. Replacing them moves no offset."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def estimate_tokens(text: str) -> int:
    """By UTF-8 bytes, so that scripts which cost more tokens count for more."""
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def when(moment: "datetime") -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
