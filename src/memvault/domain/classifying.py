"""How a file gets its sensitivity, domain and reliability: as they are given, or by its folder's rule."""

import re
import unicodedata
from fnmatch import fnmatchcase
from typing import Any

from pydantic import field_validator

from memvault.domain.classification import KINDS, Domain, Reliability, Sensitivity
from memvault.domain.value import Value


class Classes(Value):
    """A sensitivity, a domain and a reliability. Each may be left open."""

    sensitivity: Sensitivity | None = None
    domain: Domain | None = None
    reliability: Reliability | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name in KINDS if (value := getattr(self, name))}


class FolderRule(Classes):
    """The classes of the files under one path."""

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
    pattern, label = folded_label(pattern), folded_label(label)
    is_inside = label == pattern or label.startswith(f"{pattern}/")
    return is_inside or fnmatchcase(label, pattern) or fnmatchcase(label, f"{pattern}/*")


def folded_label(path: str) -> str:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", path).casefold())
    return re.sub(r"[/\\]+", "/", folded).rstrip("/")
