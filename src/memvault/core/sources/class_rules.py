"""The classes that a file gets by folder rules, by its front matter and by its kind. Clients use it too."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from memvault.domain.classification import GUARDS, KINDS, GuardFloor, Reliability
from memvault.domain.policy import FolderRule, covers, folded_label
from memvault.domain.reading import Format
from memvault.domain.source import SourceKind


def _ends(path: str) -> list[str]:
    """The path from each of its parts on. The top of a disk is the system's: `/home`, `/private`."""
    parts = folded_label(path).split("/")
    return ["/".join(parts[start:]) for start in range(0 if parts[0] else 2, len(parts))]


def _may_cover(pattern: str, label: str, paths: Iterable[str]) -> bool:
    """By another path to the file, or if its label only lacks the rule's upper folders or renames the top."""
    lower = [end for end in _ends(pattern)[1:] if set("*?[").isdisjoint(end.partition("/")[0])]
    return (
        any(covers(pattern, end) for path in (label, *paths) for end in _ends(path))
        or any(covers(end, label) for end in lower)
        or (folded_label(pattern).partition("/")[2] in lower and covers(lower[0], label.partition("/")[2]))
    )


def ruled_restrictions(
    rules: Sequence[FolderRule], label: str, location: str, aliases: Iterable[str]
) -> Iterator[GuardFloor]:
    """What rules ask for, however the file was reached. Only a later rule for its label overrules one."""
    paths = [*aliases, *([unquote(location.removeprefix("file://"))] if location.startswith("file:") else [])]
    overruled: set[str] = set()
    for rule in reversed(rules):
        is_direct = covers(rule.path, label)
        if is_direct or _may_cover(rule.path, label, paths):
            for name in rule.given.keys() & set(GUARDS) - overruled:
                level = rule.given[name]
                reason = None if is_direct else f"it is {level} by the rule for {rule.path}"
                yield GuardFloor(name, level, reason)
        if is_direct:
            overruled.update(rule.given)


def class_word(written: str) -> str:
    return "_".join(written.lower().replace("-", " ").split())


def by_rules(rules: Iterable[FolderRule], label: str) -> dict[str, Any]:
    """The later rule wins."""
    return {name: value for rule in rules if covers(rule.path, label) for name, value in rule.given.items()}


def by_front_matter(
    properties: Mapping[str, str], ruled: Mapping[str, Any], *, is_owners_file: bool
) -> dict[str, Any]:
    """A file can guard itself more than a rule does, never less. One from outside has no other say."""
    chosen: dict[str, Any] = {}
    for name, kind in KINDS.items():
        word = class_word(properties.get(name, ""))
        if word not in list(kind) or (kind is Reliability and not is_owners_file):
            continue
        floor = None if kind is Reliability else ruled.get(name)
        chosen[name] = max(kind(word), floor or kind(word), key=lambda each: each.rank)
    return chosen


def ignored_reliability(properties: Mapping[str, str]) -> list[str]:
    if class_word(properties.get("reliability", Reliability.DIRECT_NOTE)) in list(Reliability):
        return []
    return [f"its front matter's reliability is none of {', '.join(Reliability)}, and is ignored"]


def default_reliability(kind: SourceKind, file_format: Format) -> Reliability:
    if kind is SourceKind.EMAIL:
        return Reliability.EMAIL
    if file_format is Format.CONVERSATION:
        return Reliability.TRANSCRIPT
    if kind in (SourceKind.WEB_PAGE, SourceKind.RECORD) or file_format in (Format.PDF, Format.DOCX):
        return Reliability.OUTSIDE_DOCUMENT
    return Reliability.DIRECT_NOTE
