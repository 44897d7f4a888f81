"""How a purge reaches each kind of record. The capability that writes a kind declares its rule."""

from collections.abc import Callable, Iterable, Mapping, Set
from enum import Enum, auto
from typing import Any, NamedTuple

from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Record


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
    """It is stored under the id of a source, snapshot, event or memory, and so is sealed with that key."""
    NEVER = auto()
    """It holds nothing of any source: only ids, hashes, numbers, or what the owner has set up."""


class Dependants(NamedTuple):
    """The rule of a kind that has keys of its own, and may repeat what is purged."""

    find: Callable[[OpenVault, Purged], Iterable[str]]
    """The ids of those that go too."""
    title: Callable[[Any], str] | None = None
    """What a plan calls one. With this, plans count them, and the owner can forget one by its id."""


PurgeRules = Mapping[type[Record], Reached | Dependants]
