"""Which waiting items a decision reaches: those that were shown, in the state that was shown.

An id is pinned by a digest of that state, as `ID@DIGEST`, and a part of a group as `ID@DIGEST.START-STOP`.
A bare name, such as a queue's, is held to the caller's listings instead.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from memvault.app.review_items import Item
from memvault.app.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput, NotFound
from memvault.domain.ids import IdKind
from memvault.protocol.review import Queue, ReviewGroup

_DIGEST_CHARS = 10
_PART = re.compile(r"(.+@.+)\.([0-9]+)-([0-9]+)")
_LOOK_AGAIN = "Nothing was decided. Look again: reload the page, or run `memvault review list`."


@dataclass(frozen=True)
class Choice:
    """An item or a proposal, by its pinned names."""

    id: str
    group: str
    queue: Queue


def bare(name: str) -> str:
    return name.partition("@")[0]


def part_of(group: str, count: int, shown: range) -> str:
    """The id that decides these of a group's items, and no others."""
    return group if len(shown) == count else f"{group}.{shown.start}-{shown.stop}"


def choices_of(
    vault: OpenVault, items: Sequence[Item], proposals: Iterable[ReviewGroup]
) -> dict[str, Choice]:
    """By bare id. A proposal's id is made from all that it says, and needs no pin."""

    def pinned(name: str, *state: str) -> str:
        return f"{name}@{vault.store.id_for(IdKind.GROUP, name, *state)[-_DIGEST_CHARS:]}"

    members: dict[str, list[str]] = defaultdict(list)
    for item in items:
        members[item.group].append(pinned(item.entry.subject, *_state(item)))
    groups = {group: pinned(group, *ids) for group, ids in members.items()}
    queues = {item.group: item.cause.queue for item in items}
    return {
        bare(each): Choice(each, groups[group], queues[group]) for group in groups for each in members[group]
    } | {each.id: Choice(each.id, each.id, each.queue) for each in proposals}


def choose(choices: Collection[Choice], names: Sequence[str], listed: Mapping[Queue, set[str]]) -> set[str]:
    """The bare ids that `names` stand for. `listed` has no queue that the caller has not looked at."""
    by_name: dict[str, list[Choice]] = defaultdict(list)
    for each in choices:
        for name in {each.id, each.group, bare(each.id), bare(each.group), each.queue.value}:
            by_name[name].append(each)
    for part in filter(None, map(_PART.fullmatch, names)):
        if members := by_name.get(part[1], [])[int(part[2]) : int(part[3])]:
            by_name[part[0]] = members
    if unknown := sorted({bare(name) for name in names} - by_name.keys()):
        raise NotFound(
            f"ids: nothing waits for review under {', '.join(unknown)}. See `memvault review list`."
        )
    once_listed = {bare(each) for ids in listed.values() for each in ids}

    def is_as_shown(name: str, each: Choice) -> bool:
        if name != bare(name) or each.id in listed.get(each.queue, ()):
            return True
        return name not in once_listed if name == bare(each.id) else each.queue not in listed

    for name in names:
        if name not in by_name or not all(is_as_shown(name, each) for each in by_name[name]):
            raise InvalidInput(
                f"What waits under {bare(name)} has changed since it was shown, or was not all shown. "
                f"{_LOOK_AGAIN} Its --limit shows more."
            )
    return {bare(each.id) for name in names for each in by_name[name]}


class Listings:
    """What one caller was last shown of each queue. It holds only ids and keyed digests."""

    def __init__(self, vault: OpenVault, caller: Caller, workspace: str) -> None:
        self._store = vault.store
        self._prefix = f"listed to {caller.id} in {vault.store.workspace_id(workspace)}"

    def read(self) -> dict[Queue, set[str]]:
        kept = {queue: self._store.markers.get(f"{self._prefix}: {queue}") for queue in Queue}
        return {queue: set(ids.decode().split()) for queue, ids in kept.items() if ids}

    def note(self, shown: Collection[Choice], waiting: Collection[Choice]) -> None:
        before = self.read()
        for queue in {each.queue for each in shown}:
            ids = {each.id for each in shown if each.queue is queue}
            if not ids <= before.get(queue, set()):
                ids |= before.get(queue, set()) & {each.id for each in waiting}
                with self._store.database.writing():
                    self._store.markers.set(f"{self._prefix}: {queue}", " ".join(sorted(ids)).encode())

    def close(self, queues: Iterable[Queue]) -> None:
        """Call inside the write that settles all of each."""
        for queue in queues:
            self._store.markers.clear(f"{self._prefix}: {queue}")


def _state(item: Item) -> tuple[str, ...]:
    memory = item.entry.record
    about = (memory.subject, memory.key, memory.value, memory.type) if isinstance(memory, Claim) else ()
    rivals = sorted(each.other for each in memory.disputes) if isinstance(memory, Claim) else ()
    return item.group, item.cause.question, memory.text, *about, *rivals
