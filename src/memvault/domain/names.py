"""Canonical subjects and keys, and the owner's rulings on them."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from memvault.domain.entry import Record

CORE_TYPES = ("fact", "preference", "decision", "lesson", "person", "event")
SENTENCE_KEYS = tuple(
    f"stated_{kind}" for kind in ("decision", "rule", "personal", "fact", "gotcha", "preference", "lesson")
)
"""Their values are whole sentences of a session, so they coexist."""

_ARTICLE = re.compile(r"^(?:the|le|la|les)\s+(?=\S)|^l['’](?=\S)")
_ACCENT = re.compile("[\u0300-\u036f]")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\s_./-]+(?=\d)")
_SEPARATOR = re.compile(r"[\s_./'’\"-]+")


@lru_cache(maxsize=20_000)
def plain_name(name: str) -> str:
    """Two names with the same plain form are surely one: `The API-Team` and `api team`, not `C` and `C++`."""
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", name).casefold()).strip()
    return _SEPARATOR.sub("", _BETWEEN_DIGITS.sub(":", _ARTICLE.sub("", folded))) or folded


def plain_value(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split())


class Cardinality(StrEnum):
    """Whether a key has one value at a time."""

    SINGLE = "single"
    MULTI = "multi"


class TypeStage(StrEnum):
    """How far a type of claim is accepted."""

    CANDIDATE = "candidate"
    """A claim of this type from a model or an agent waits for review."""
    EXPERIMENTAL = "experimental"
    """Recalled only when its type is asked for."""
    STABLE = "stable"
    DEPRECATED = "deprecated"
    """Still recalled, but new claims wait for review."""


class RulingKind(StrEnum):
    """What a ruling is about."""

    SUBJECT_ALIAS = "subject_alias"
    KEY_ALIAS = "key_alias"
    CARDINALITY = "cardinality"
    SPLIT = "split"
    UPDATE = "update"
    TYPE = "type"


class RulingState(StrEnum):
    """What the owner has said of a ruling."""

    PROPOSED = "proposed"
    RATIFIED = "ratified"
    DISMISSED = "dismissed"
    REVERTED = "reverted"


class Ruling(Record):
    """A decision on names, which is proposed and then ratified.

    | Kind | `name` | `target` |
    |---|---|---|
    | An alias | The subject or key | The one it stands for |
    | `cardinality` | The key | `single` or `multi` |
    | `split` | The subject | The subject that `claims` get instead |
    | `type` | A type of claim | Its stage |
    | `update` | The id of a memory | The id of the later one that replaces it |
    """

    entry_kind = "ruling"

    kind: RulingKind
    name: str
    target: str
    claims: tuple[str, ...] = ()
    state: RulingState = RulingState.PROPOSED


class Vocabulary:
    """A workspace's subjects, keys and types, under its ratified rulings."""

    def __init__(self, rulings: Iterable[Ruling]) -> None:
        ratified = [ruling for ruling in rulings if ruling.state is RulingState.RATIFIED]

        def targets(kind: RulingKind) -> dict[str, str]:
            return {plain_name(ruling.name): ruling.target for ruling in ratified if ruling.kind is kind}

        self._subjects = targets(RulingKind.SUBJECT_ALIAS)
        self._keys = targets(RulingKind.KEY_ALIAS)
        self._cardinalities = {
            plain_name(self.key(key)): value for key, value in targets(RulingKind.CARDINALITY).items()
        }
        staged = {
            ruling.name: TypeStage(ruling.target) for ruling in ratified if ruling.kind is RulingKind.TYPE
        }
        self.types = dict.fromkeys(CORE_TYPES, TypeStage.STABLE) | staged
        self._stages = {plain_name(name): stage for name, stage in self.types.items()}
        self._split = {claim: ruling.target for ruling in ratified for claim in ruling.claims}

    def subject(self, name: str, claim_id: str = "") -> str:
        return _follow(self._subjects, self._split.get(claim_id, name))

    def key(self, name: str) -> str:
        return _follow(self._keys, name)

    def slot(self, subject: str, key: str, claim_id: str = "") -> tuple[str, str]:
        """Claims with the same slot are about the same thing."""
        return plain_name(self.subject(subject, claim_id)), plain_name(self.key(key))

    def stage_of(self, claim_type: str) -> TypeStage:
        return self._stages.get(plain_name(claim_type), TypeStage.CANDIDATE)

    def declared_cardinality(self, key: str) -> Cardinality | None:
        declared = self._cardinalities.get(plain_name(self.key(key)))
        return Cardinality(declared) if declared else Cardinality.MULTI if key in SENTENCE_KEYS else None


def _follow(aliases: dict[str, str], name: str) -> str:
    for _ in aliases:  # No chain is longer than this, so the loop ends whatever was stored.
        if plain_name(name) not in aliases:
            break
        name = aliases[plain_name(name)]
    return name
