"""Where pages lie. A name is safe on every file system and inside a wikilink, and no two are alike."""

import re
from collections.abc import Hashable

from memvault.domain.file_names import FileNames, safe_name

HOME = "Home.md"
AGENT_RULES = "AGENTS.md"
CONTRACTS = "System/Contracts.md"
POLICIES = "System/Policies.md"
AUDIT_LOG = "System/Audit log.md"
WORKSPACES = "Workspaces"

_RESERVED = re.compile(r"[\[\]#^`$·]|%(?=%)")
_READ_AS_ORDERS = re.compile(r"(?i)(?:(?<=/)|^)(agents(?:\.override)?|claude(?:\.local)?|gemini)\s*$")
"""Coding agents obey a file of such a name."""


class PageNames:
    """Of things with one name, the first to be asked for keeps it."""

    def __init__(self) -> None:
        self._names = FileNames()
        self._given: dict[tuple[Hashable, str], str] = {}

    def of(self, thing: Hashable, label: str) -> str:
        """A path without `.md`. The label's slashes become folders."""
        if (thing, label) not in self._given:
            name = _READ_AS_ORDERS.sub(r"\1 (page)", _RESERVED.sub("_", label).rstrip("/. "))
            self._given[thing, label] = str(self._names.file(f"{name or '_'}.md")).removesuffix(".md")
        return self._given[thing, label]


def flat(name: str) -> str:
    return name.replace("/", "_")


def is_plain_name(name: str) -> bool:
    """Whether a folder can have just this name."""
    return PageNames().of(name, flat(name)) == name == safe_name(name)


def part_path(stem: str, number: int) -> str:
    """No name holds this dot, so a later part is never taken for another page."""
    return f"{stem}.md" if number == 1 else f"{stem} · {number}.md"


def workspace_folder_of(path: str) -> str | None:
    top, *rest = path.split("/")
    return rest[0] if top == WORKSPACES and len(rest) > 1 else None
