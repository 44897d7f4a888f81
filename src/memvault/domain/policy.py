"""What the owner has decided about keeping, classing and showing memory, and how settings get a say in it."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from fnmatch import fnmatchcase
from operator import attrgetter
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator
from pydantic_core import to_json

from memvault.domain.classification import KINDS, Domain, Reliability, Sensitivity
from memvault.domain.entry import Record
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


Days = Annotated[
    Annotated[float, Field(gt=0)] | None, AfterValidator(lambda days: None if days == math.inf else days)
]


class Retention(Value):
    """How long raw material is kept, in days from recorded time. With none, or `inf`, it is kept for good."""

    session_days: Days = None
    """How long a captured session's raw archive is kept. Left out, or `inf`, it is kept for good."""
    restricted_days: Days = None
    """The same for a restricted session."""
    rejected_days: Days = None
    """How long a rejected candidate is kept."""

    @property
    def longest_silence(self) -> timedelta:
        """That counts as time passed: a long weekend, or less where that would be much of a period."""
        shortest = min(filter(None, dict(self).values()), default=math.inf)
        return timedelta(days=min(4, max(1.1, shortest / 4)))

    def archive_days(self, sensitivity: Sensitivity) -> float | None:
        restricted = self.restricted_days if sensitivity is Sensitivity.RESTRICTED else None
        return min(filter(None, (self.session_days, restricted)), default=None)


def spell_days(days: float | None) -> str:
    return "for good" if days is None else f"{days:g}"


class PageSwitches(Value):
    """What the home shows as readable pages."""

    enabled: bool = True
    """Whether the home has `pages/`, its only readable content."""
    restricted: bool = False
    """Whether those pages show restricted memory."""


class Policy(Value):
    """Retention, classification and the pages' switches."""

    retention: Retention = Field(default_factory=Retention)
    pages: PageSwitches = Field(default_factory=PageSwitches)
    default_sensitivity: Sensitivity = Sensitivity.MEDIUM
    default_domain: Domain = Domain.PROFESSIONAL
    rules: tuple[FolderRule, ...] = ()

    def value(self, name: str) -> Any:
        return attrgetter(name)(self)

    def changed(self, values: Mapping[str, Any]) -> Self:
        """`values` are by the names in `NAMES`, and are checked."""
        fields = self.model_dump()
        for name, value in values.items():
            table, _, field = name.rpartition(".")
            (fields[table] if table else fields)[field] = value
        return self.model_validate(fields)

    def tightened(self, values: Mapping[str, Any]) -> Self:
        """With as much of `values` as destroys nothing sooner, and shows nothing more widely."""
        return self.changed({name: self._safer(name, value) for name, value in values.items()})

    def holds(self, name: str, value: Any) -> bool:
        return set(value) <= set(self.rules) if name == "rules" else bool(self.value(name) == value)

    def _safer(self, name: str, other: Any) -> Any:
        own = self.value(name)
        match name.partition(".")[0]:
            case "retention":
                return None if own is None or other is None else max(own, other)
            case "pages":
                return own and other
            case "rules":
                return (*own, *self._guarding_more(other))
        return max(own, other, key=attrgetter("rank"))

    def _guarding_more(self, rules: Sequence[FolderRule]) -> Iterator[FolderRule]:
        """The later rule wins, so each is kept only as far as nothing that it may overrule guards more."""
        for rule in (each for each in rules if each not in self.rules):
            rivals = [each.given for each in self.rules if _may_overlap(each.path, rule.path)]
            usual = {"sensitivity": self.default_sensitivity, "domain": self.default_domain}
            kept = {
                kind: value
                for kind, value in rule.given.items()
                if kind in usual
                and all(value.rank >= each.get(kind, value).rank for each in (usual, *rivals))
            }
            if kept and (guarding := FolderRule(path=rule.path, **kept)) not in self.rules:
                yield guarding


NAMES = (
    *(f"retention.{name}" for name in Retention.model_fields),
    *(f"pages.{name}" for name in PageSwitches.model_fields),
    *("default_sensitivity", "default_domain", "rules"),
)
"""The parts of a policy, named as the settings are."""
USUAL = Policy()
STRICTEST = Policy(
    pages=PageSwitches(enabled=False),
    default_sensitivity=Sensitivity.RESTRICTED,
    default_domain=max(Domain, key=attrgetter("rank")),
)
"""What holds while the owner's own cannot be read."""


class Origin(Value):
    """Where one part of the policy came from."""

    setting: str | None = None
    """The setting as it was last written, in JSON."""
    home: str | None = None
    """The home whose setting it follows. A command's choice follows none."""


class HeldPolicy(Record):
    """The policy as the ledger holds it, with where each part came from."""

    entry_kind = "policy"

    policy: Policy = USUAL
    origins: dict[str, Origin] = Field(default_factory=dict)
    """A part that was never set has none."""

    def commanded(self, values: Mapping[str, Any]) -> Self:
        chosen = {name: Origin(setting=self.origins.get(name, Origin()).setting) for name in values}
        return self.but(policy=self.policy.changed(values), origins=self.origins | chosen)

    def joined(self, other: "HeldPolicy") -> Self:
        """When one ledger takes the place of another: where both have set a part, the safer stands."""
        values = {name: other.policy.value(name) for name in other.origins}
        unset = {name: value for name, value in values.items() if name not in self.origins}
        origins = {name: Origin(setting=origin.setting) for name, origin in other.origins.items()}
        return self.but(policy=self.policy.changed(unset).tightened(values), origins=self.origins | origins)

    def following(self, settings: Mapping[str, Any], home: str) -> Self:
        """After a look at the settings that are written in `home`.

        A setting rules a part that was never set, or that it set itself. Any other part it can only tighten,
        since it may be older than the command, the restore or the copy that the part came by.
        """
        policy, origins = self.policy, dict(self.origins)
        for name in NAMES:
            origin = origins.get(name, Origin(home=home))
            if name in settings:
                value, setting = settings[name], to_json(settings[name], exclude_none=True).decode()
                if origin.home == home:
                    policy = policy.changed({name: value})
                elif setting != origin.setting:
                    policy = policy.tightened({name: value})
                origins[name] = Origin(setting=setting, home=home if policy.value(name) == value else None)
            elif origin.setting and origin.home == home:  # A variable given to one command must not linger.
                policy = policy.tightened({name: USUAL.value(name)})
                origins[name] = Origin(home=None if name == "rules" else home)  # Or a new list drops them.
        return self.but(policy=policy, origins=origins)


def _may_overlap(one: str, other: str) -> bool:
    """A rule also holds for a part of its path that is imported by itself."""
    names = [(a, b) for a in filter(None, one.split("/")) for b in filter(None, other.split("/"))]
    return not set("*?[").isdisjoint(one + other) or any(covers(a, b) for a, b in names)
