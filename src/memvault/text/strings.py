"""Halves of characters, which JSON and file names let into a string."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """Lone surrogates cannot be stored as UTF-8. Replacing them moves no offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
