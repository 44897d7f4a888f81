"""Counting model tokens without a model's tokenizer."""

import math

BYTES_PER_TOKEN = 3.5


def estimate_tokens(text: str) -> int:
    """By UTF-8 bytes, so that scripts which cost more tokens count for more."""
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)
