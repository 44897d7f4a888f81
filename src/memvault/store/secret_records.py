"""Masking records that were written under earlier rules.

A record holds an excerpt, which may have lost what gave its secret away: a column's name, or half a key.
So secrets are first found in the whole texts, and then known again wherever they stand.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from memvault.domain.reading import Reading, SecretSpan
from memvault.text.secrets.finding import MASK, find_secrets, mask_name, mask_secrets, with_masks
from memvault.text.secrets.values import Span

WORDING_FIELDS = frozenset((
    *("text", "excerpt", "gist", "command", "routines", "content", "task", "reason", "warnings"),
    *("subject", "value", "entities", "object", "uncertainty", "place", "ongoing_action"),
))  # fmt: skip
"""The fields that hold what was written or said. Others hold ids and hashes, which must stay."""
HEADING_FIELDS = frozenset(("context", "section", "headings", "title", "tags", "links", "properties"))
"""These stand both in a reading and in records, and must stay equal there."""

_TELLING_CHARS_MIN = 8
_WORD = re.compile(r"\w+")
_EDGE = re.compile(r"\A\S{8,}|(?<![\w+/-])[\w+/=-]{8,}+(?=…?\Z)")


class _Sighting(NamedTuple):
    secret: str
    word_offset: int
    lead: str
    """What must precede a secret that could also be an ordinary word."""


class KnownSecrets:
    """The secrets that earlier rules missed in the readings."""

    def __init__(self) -> None:
        self._by_first_word: defaultdict[str, set[_Sighting]] = defaultdict(set)
        self._telling: set[str] = set()
        self._passages: dict[str, str] = {}

    def learn(self, earlier: Reading, reading: Reading) -> None:
        """From one text, as it was marked and as it is."""
        for passage in reading.passages:
            before, after = (each.shown(passage.start, passage.end) for each in (earlier, reading))
            if before != after:
                self._passages[before] = after
        for start, end in ((each.start, each.end) for each in {*reading.secrets} - {*earlier.secrets}):
            secret = reading.text[start:end]
            if not (word := _WORD.search(secret)):
                continue
            is_telling = _is_telling(secret)
            lead = "" if is_telling else reading.text[max(start - 4, 0) : start].rpartition("\n")[2].strip()
            self._by_first_word[word[0]].add(_Sighting(secret, word.start(), lead))
            if is_telling:
                self._telling.add(secret)

    def mask(self, text: str) -> str:
        text = self._passages.get(text, text)
        known = [*self._whole(text), *self._cut(text)] if self._by_first_word else []
        return with_masks(text, [*known, *(secret[1:] for secret in find_secrets(text))])

    def _whole(self, text: str) -> Iterator[Span]:
        for word in _WORD.finditer(text):
            for secret, word_offset, lead in self._by_first_word.get(word[0], ()):
                start = word.start() - word_offset
                if start >= 0 and text.startswith(secret, start) and text[:start].rstrip().endswith(lead):
                    yield start, start + len(secret)

    def _cut(self, text: str) -> Iterator[Span]:
        """A passage or a gist may start or end within a secret."""
        for edge in _EDGE.finditer(text):
            piece = edge[0]
            if _is_telling(piece) and any(piece in secret for secret in self._telling):
                yield edge.span()


def masked_record(record: dict[str, Any], known: KnownSecrets) -> dict[str, Any]:
    """A record in its stored form."""
    masked = {name: _masked_field(name, value, known) for name, value in record.items()}
    value = masked.get("value")
    if isinstance(value, str) and " " not in value and _was_hidden(value, record, masked):
        return masked | {"value": MASK, "text": masked["text"].replace(value, MASK)}
    return masked


def remarked(reading: Reading) -> Reading:
    """With the secrets that today's rules find. Its text stays as it is, since quotes are slices of that."""
    labels = masked_record(reading.model_dump(mode="json", exclude={"text", "secrets"}), KnownSecrets())
    secrets: list[SecretSpan] = []
    found = (SecretSpan(kind=kind, start=start, end=end) for kind, start, end in find_secrets(reading.text))
    for secret in sorted((*reading.secrets, *found), key=lambda each: each.start):
        if secrets and secret.start < secrets[-1].end:
            secrets[-1] = secrets[-1].model_copy(update={"end": max(secrets[-1].end, secret.end)})
        else:
            secrets.append(secret)
    return Reading.model_validate(labels | {"text": reading.text, "secrets": secrets})


def _is_telling(secret: str) -> bool:
    """Whether it can be nothing else, wherever it stands."""
    return len(secret) >= _TELLING_CHARS_MIN and not (secret.isalpha() and secret[1:].islower())


def _masked_field(name: str, value: Any, known: KnownSecrets) -> Any:
    match value:
        case str() if name in WORDING_FIELDS:
            return known.mask(value)
        case str() if name in HEADING_FIELDS:
            return mask_secrets(value)
        case str() if name == "label":
            return mask_name(value)
        case list():
            return [_masked_field(name, item, known) for item in value]
        case dict() if name in WORDING_FIELDS | HEADING_FIELDS:
            return {_masked_field(name, a, known): _masked_field(name, b, known) for a, b in value.items()}
        case dict():
            return masked_record(value, known)
    return value


def _was_hidden(value: str, claim: dict[str, Any], masked: dict[str, Any]) -> bool:
    """Whether a claim's value is the very secret that its quotes no longer show."""
    before, after = (
        any(value in each.get("excerpt", claim["text"]) for each in version.get("evidence", ()))
        for version in (claim, masked)
    )
    return before and not after
