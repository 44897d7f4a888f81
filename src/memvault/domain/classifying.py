"""How a file gets its sensitivity, domain and reliability."""

import unicodedata
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from pydantic import field_validator

from memvault.domain.classification import Domain, Ranked, Reliability, Sensitivity
from memvault.domain.value import Value

KINDS: dict[str, type[Ranked]] = {"sensitivity": Sensitivity, "domain": Domain, "reliability": Reliability}


class Classes(Value):
    """Each may be left open."""

    sensitivity: Sensitivity | None = None
    domain: Domain | None = None
    reliability: Reliability | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name in KINDS if (value := getattr(self, name))}


class FolderRule(Classes):
    path: str

    @field_validator("path")
    @classmethod
    def _can_cover_a_label(cls, path: str) -> str:
        """A rule that matches nothing would leave its files unguarded without a word."""
        if path.strip().partition("/")[0] in ("", "~", ".", ".."):
            raise ValueError(
                "write it as a label, from the imported folder's name down, such as notes/health"
            )
        return path.strip()


def covers(pattern: str, label: str) -> bool:
    """A folder, or a shell pattern, of labels. Case is ignored, so that no spelling escapes a rule."""
    pattern, label = _folded(pattern).rstrip("/"), _folded(label)
    return label == pattern or label.startswith(f"{pattern}/") or fnmatchcase(label, pattern)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def by_rules(rules: Iterable[FolderRule], label: str) -> dict[str, Any]:
    """The later rule wins."""
    return {name: value for rule in rules if covers(rule.path, label) for name, value in rule.given.items()}


def by_front_matter(
    properties: Mapping[str, str], ruled: Mapping[str, Any], *, is_owners_file: bool
) -> dict[str, Any]:
    """A file can guard itself more than a rule does, never less. One from outside has no other say."""
    chosen: dict[str, Any] = {}
    for name, kind in KINDS.items():
        word = "_".join(properties.get(name, "").lower().replace("-", " ").split())
        if word not in list(kind) or (kind is Reliability and not is_owners_file):
            continue
        floor = None if kind is Reliability else ruled.get(name)
        chosen[name] = max(kind(word), floor or kind(word), key=lambda each: each.rank)
    return chosen


def misspelt(properties: Mapping[str, str]) -> list[str]:
    """`domain` is left out: notes use that word for other things."""
    return [
        f"its front matter's {name} is none of {', '.join(KINDS[name])}, and is ignored"
        for name in ("sensitivity", "reliability")
        if name in properties and name not in by_front_matter(properties, {}, is_owners_file=True)
    ]
