"""The list of capabilities, and what each may register with the core: hooks, purge rules and health checks.

The core never imports a feature. It asks the registry, which loads each capability's `feature.py`. Those
import their code inside their methods, so that a command loads only what it runs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import timedelta
from enum import Enum, Flag, auto
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry, Record
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.domain.operation import Operation
from memvault.domain.policy import FolderRule
from memvault.store.ledger import Write
from memvault.store.store import Store

if TYPE_CHECKING:
    from memvault.core.vault.work import Prepare


CAPABILITIES = (
    "core.vault",
    "core.search",
    "core.memory",
    "core.sources",
    "core.recall",
    "core.forgetting",
    "features.health",
    "features.access",
    "features.sessions",
    "features.conversations",
    "features.files",
    "features.journal",
    "features.outcomes",
    "features.pages",
    "features.graph",
    "features.hindsight",
    "features.export",
    "features.proofs",
    "features.workers",
    "features.backups",
)
"""They are called in this order."""

Chore = Callable[[], float]
"""Work that a server does again and again. It returns the seconds to rest."""


class Shown(Flag):
    """Where a check is shown."""

    AS_WARNING = auto()
    """In `status`, the web page, the metrics and a session's start. So it is cheap, and holds no content."""
    AS_REMINDER = auto()
    """In `status` and the web page alone."""
    BY_DOCTOR = auto()
    BY_READINESS = auto()
    """It says how the vault is set up, and not how it fares today."""


class Examination(NamedTuple):
    """One run of the checks that a report shows."""

    vault: OpenVault
    shown: Shown
    starting_session: str | None = None
    """It has just been captured, and must not hide the silence before it."""

    @property
    def is_thorough(self) -> bool:
        """The owner asked and waits, so a check may take its time, and may name content."""
        return self.shown in Shown.BY_DOCTOR | Shown.BY_READINESS


class HealthCheck(NamedTuple):
    """One thing that can be wrong with a vault."""

    name: str
    shown: Shown
    problems: Callable[[Examination], Iterable[str]]
    """Each says what to do."""
    when_well: Callable[[OpenVault], str] = lambda vault: ""
    """What `doctor` and `readiness` say of it otherwise."""
    topic: str = ""
    """A warning's label in the metrics."""
    is_urgent: bool = False
    """What the vault holds is at stake, so it is said first."""


def is_longer(span: timedelta, days: float) -> bool:
    """A setting of 0 days turns its warning off."""
    return bool(days) and span > timedelta(days=days)


def in_words(span: timedelta) -> str:
    if span >= timedelta(days=2):
        return f"{span.days} days"
    hours = span // timedelta(hours=1)
    return f"{hours} hours" if hours >= 2 else f"{span // timedelta(minutes=1)} minutes"


class Purged(NamedTuple):
    """What a purge is about to take. It can all still be read."""

    workspace: str
    sources: Set[str]
    """Those that go whole."""
    touched: Set[str]
    """The sources that lose anything."""
    memories: Set[str]
    subjects: Set[str]
    """The ids of all of it."""


class Reached(Enum):
    """The rules under which a purge has nothing to look for."""

    WITH_ITS_SUBJECT = auto()
    """It is stored under the id of a source, snapshot, event or memory, and so is sealed with that key.

    Free text in it could quote another memory, and would outlive that one. Such a kind needs `Dependants`.
    """
    NEVER = auto()
    """It holds nothing of any source: only ids, hashes, numbers, or what the owner has set up."""


class Dependants(NamedTuple):
    """The rule of a kind that has keys of its own, and may repeat what is purged."""

    find: Callable[[OpenVault, Purged], Iterable[str]]
    """The ids of those that go too."""
    title: Callable[[Any], str] | None = None
    """What a plan calls one. With this, plans count them, and the owner can forget one by its id."""


PurgeRules = Mapping[type[Record], Reached | Dependants]


class OutstandingCopy(NamedTuple):
    """A copy of purged content that could not be cleared."""

    name: str
    """As the certificate says it, with what clears it."""
    is_retried: bool


class Feature:
    """What one capability does when the core calls on it. It overrides only what concerns it."""

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        """The kinds of job that it carries out."""
        return {}

    def before_migration(self, store: Store) -> None:
        """Runs while the vault is still in an older format. If it fails, the format stays as it is."""

    def chores(self, vault: OpenVault) -> Iterable[Chore]:
        """What a server runs for it, each in a thread of its own."""
        return ()

    def adopt_models(self, vault: OpenVault) -> None:
        """Schedules again whatever an earlier model has read. It is called before the first job."""

    def when_idle(self, vault: OpenVault) -> None:
        """Does what has fallen due. It is called often."""

    def follow_the_clock(self, vault: OpenVault) -> None:
        """Mends its records' times when the clock is back from a leap."""

    def after_operation(self, vault: OpenVault, operation: Operation[Any, Any]) -> None:
        """Runs before the reply, but never for a recall, a capture or a worker."""

    def apply_rules(self, vault: OpenVault, write: Write, rules: Sequence[FolderRule]) -> None:
        """Guards what it holds by new rules, in the write that sets them."""

    def clear_copies(self, vault: OpenVault) -> Iterable[OutstandingCopy]:
        """Makes its readable copies anew, after a purge or under new masks. Names those that remain."""
        return ()

    def purge_rules(self) -> PurgeRules:
        """One for each kind of record that it writes."""
        return {}

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterable[OutstandingCopy]:
        """Clears its other copies of what was purged, and names those that it could not."""
        return ()

    def health_checks(self) -> Iterable[HealthCheck]:
        """What can be wrong with it."""
        return ()


def modules(name: str) -> list[ModuleType]:
    """The module of this name in each capability that has one."""
    paths = (f"memvault.{capability}.{name}" for capability in CAPABILITIES)
    return [import_module(path) for path in paths if find_spec(path)]


@cache
def features() -> tuple[Feature, ...]:
    return tuple(module.FEATURE for module in modules("feature"))


def health_checks(shown: Shown) -> list[HealthCheck]:
    checks = (check for feature in features() for check in feature.health_checks() if shown in check.shown)
    return sorted(checks, key=lambda check: not check.is_urgent)


def health_problems(vault: OpenVault, shown: Shown, starting_session: str | None = None) -> tuple[str, ...]:
    examination = Examination(vault, shown, starting_session)
    return tuple(problem for check in health_checks(shown) for problem in check.problems(examination))
