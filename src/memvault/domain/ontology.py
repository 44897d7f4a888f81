"""The core of the ontology: the types and relations that every workspace starts with."""

from enum import StrEnum

from memvault.domain.names import plain_name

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


class TermKind(StrEnum):
    TYPE = "type"
    RELATION = "relation"


class TermStage(StrEnum):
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
