"""What a memory says about how things are connected, and the types and relations that every workspace has.

Each link becomes one edge of the graph. A purge reads them too, for the names that it must take.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from memvault.domain.claim import Claim
from memvault.domain.memory import Memory
from memvault.domain.names import plain_name
from memvault.domain.source import Source
from memvault.text.secrets.finding import MASK

WITNESSES_NEEDED = 3

THING, VALUE, NOTE, TAG = "thing", "value", "note", "tag"
RELATED_TO, IS_A, MENTIONS, LINKS_TO, TAGGED = "related_to", "is_a", "mentions", "links_to", "tagged"

CORE_ENTITY_TYPES = (THING, "person", "organisation", "team", "project", "place", "tool", NOTE, TAG, VALUE)
CORE_RELATIONS: dict[str, tuple[str, str]] = {
    RELATED_TO: (THING, THING),
    IS_A: (THING, THING),
    MENTIONS: (THING, THING),
    LINKS_TO: (NOTE, NOTE),
    TAGGED: (NOTE, TAG),
    "part_of": (THING, THING),
    "depends_on": (THING, THING),
    "uses": (THING, THING),
    "owns": (THING, THING),
    "located_in": (THING, "place"),
    "lives_in": ("person", "place"),
    "works_at": ("person", "organisation"),
    "works_on": ("person", "project"),
    "member_of": ("person", "team"),
    "reports_to": ("person", "person"),
    "knows": ("person", "person"),
}
"""Each with the types that it implies for its subject and its object."""

_TYPING = frozenset(map(plain_name, (IS_A, "is_an", "instance_of", "type", "kind")))

NAME_WORDS_MAX = 6
NAME_CHARS_MAX = 200

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|#^\n\\]+)")
_TAG = re.compile(r"(?<!\S)#([\w/\u0300-\u036f-]+)")
_LISTED_TAGS = re.compile(r"^tags?:(.*(?:\n[ \t-].*)*)", re.MULTILINE | re.IGNORECASE)
_ATTACHMENT = re.compile(r"\.(?!md$)[a-z]\w{1,3}$", re.IGNORECASE)
_MEASURE = re.compile(r"[\W\d_]*$|\W?\d[\d.,:/-]*(?:\s|[a-z%]{1,3}$)")
_ANSWERS = frozenset({"yes", "no", "true", "false", "none", "unknown", "on", "off", "enabled", "disabled"})


class TermKind(StrEnum):
    """What a term of the graph names."""

    TYPE = "type"
    RELATION = "relation"


class TermStage(StrEnum):
    """How established a term is."""

    CORE = "core"
    ACTIVE = "active"
    SHADOW = "shadow"
    MERGED = "merged"


CORE_TERMS = {
    TermKind.TYPE: {plain_name(name): name for name in CORE_ENTITY_TYPES},
    TermKind.RELATION: {plain_name(name): name for name in CORE_RELATIONS},
}
"""By their plain names."""


def relation_of(predicate: str) -> str:
    return IS_A if plain_name(predicate) in _TYPING else predicate


class Link(NamedTuple):
    """One connection that a memory states."""

    subject: str
    predicate: str
    object: str

    @property
    def ends_in_value(self) -> bool:
        """Two things that both take `5 minutes` are not thereby connected."""
        name = self.object
        if self.predicate in (LINKS_TO, TAGGED):
            return False
        is_plain = _MEASURE.match(name) is not None or name.casefold() in _ANSWERS
        return is_plain or MASK in name or len(name.split()) > NAME_WORDS_MAX or len(name) > NAME_CHARS_MAX


def links_of_claim(claim: Claim) -> list[Link]:
    """Its relations, its value, and whatever else it names. A pair is linked by the first of these."""
    links = [Link(each.subject, each.predicate, each.object) for each in claim.relations]
    others = [] if claim.is_a_sentence else [Link(claim.subject, claim.key, claim.value)]
    if others and not any(_ends(link) == _ends(others[0]) for link in links):
        links += others
    named = {plain_name(claim.subject)}.union(*map(_ends, links))
    links += [Link(claim.subject, MENTIONS, name) for name in claim.entities if plain_name(name) not in named]
    return _distinct(links)


def names_in(claim: Claim) -> tuple[str, ...]:
    """All that a ruling could be about."""
    return claim.subject, claim.key, *(name for link in links_of_claim(claim) for name in link)


def may_hold_links(passage: Memory) -> bool:
    """Spares most passages the reading of their source."""
    return any(pattern.search(passage.text) for pattern in (_WIKILINK, _TAG, _LISTED_TAGS))


def links_of_passage(passage: Memory, source: Source) -> list[Link]:
    """Only those that the source's reader found too, since it knows what is code."""
    note = note_name(source.label)
    targets = (
        target.strip()
        for is_embedded, target in _WIKILINK.findall(passage.text)
        if not (is_embedded and _ATTACHMENT.search(target))
    )
    return _distinct(
        [
            *(Link(note, LINKS_TO, note_name(target)) for target in targets if target in source.links),
            *(Link(note, TAGGED, f"#{tag}") for tag in _tags_in(passage.text, source.tags)),
        ]
    )


def note_name(path: str) -> str:
    """As a wikilink names it."""
    return re.sub(r"(?i)(?<=.)\.(?:md|markdown)$", "", PurePosixPath(path).name or path)


def _tags_in(text: str, tags: Iterable[str]) -> Iterator[str]:
    marked, listed = set(_TAG.findall(text)), " ".join(_LISTED_TAGS.findall(text))
    for tag in tags:
        if tag in marked or (tag in listed and re.search(rf"(?<![\w/-]){re.escape(tag)}(?![\w/-])", listed)):
            yield tag


def _ends(link: Link) -> frozenset[str]:
    return frozenset((plain_name(link.subject), plain_name(link.object)))


def _distinct(links: Iterable[Link]) -> list[Link]:
    kept: dict[tuple[str, ...], Link] = {}
    for link in links:
        if MASK not in link.subject:
            kept.setdefault(tuple(map(plain_name, link)), link)
    return list(kept.values())
