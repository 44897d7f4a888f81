"""What is taken out of a text before it is sealed or sent."""

import re
from typing import Any

from memvault.domain.agents import CONTEXT_CLOSING, CONTEXT_OPENING
from memvault.text.secrets.finding import mask_secrets
from memvault.text.strings import without_surrogates

KEPT_CHARS_MAX = 500_000
"""JSON spends up to six bytes on a character, and an event must fit one request."""

UNCLOSED_MARK = "[memvault cut the rest: a private span is never closed]"

_NAME_CHARS_MAX = 200
_MARK_CHARS = 60
_MARGIN_CHARS = 25_000
"""Longer than any secret, so that one which lies across a cut is still seen whole."""

Event = dict[str, Any]


def clean(text: str, chars_max: int = KEPT_CHARS_MAX) -> tuple[str, int]:
    """Without private spans, injected context and secrets; and how much was cut from its middle."""
    text = _without_injected_context(_without_private_spans(text))
    if len(text) <= chars_max + 2 * _MARGIN_CHARS:
        text = head = tail = mask_secrets(text)
        if len(text) <= chars_max:
            return without_surrogates(text), 0
    else:
        reach = chars_max // 2 + _MARGIN_CHARS
        head = mask_secrets(text[:reach])[:-_MARGIN_CHARS]
        tail = mask_secrets(text[-reach:])[_MARGIN_CHARS:]
    half = (chars_max - _MARK_CHARS) // 2
    head, tail = head[:half], tail[-half:]
    cut_chars = len(text) - len(head) - len(tail)
    return without_surrogates(f"{head}\n[memvault cut {cut_chars:,} characters here]\n{tail}"), cut_chars


def as_name(text: str) -> str | None:
    """A name that the vault would refuse must not cost the whole event."""
    return "".join(filter(str.isprintable, text))[:_NAME_CHARS_MAX].strip() or None


def _without_private_spans(text: str) -> str:
    """Spans nest, and one that is never closed runs to the end."""
    if "<" not in text:
        return text
    kept, depth, position = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private>", text):
        if depth == 0:
            kept.append(text[position : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        position = tag.end()
    return "".join(kept) + (UNCLOSED_MARK if depth else text[position:])


def _without_injected_context(text: str) -> str:
    """An opening that is never closed is only a mention of the tag, and what follows it stays."""
    first, *rest = text.split(CONTEXT_OPENING)
    parts = (part.partition(CONTEXT_CLOSING) for part in rest)
    return first + "".join(after if closed else CONTEXT_OPENING + inside for inside, closed, after in parts)
