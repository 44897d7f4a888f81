"""What waits for the owner, and which of it a decision reaches: what was shown, as it was shown.

Items are read off the claims' own state, so a settled one is simply gone. A proposed rename is a group of its
own. An id is pinned by a digest of what was shown, as `ID@DIGEST`, and a part of a group as
`ID@DIGEST.START-STOP`. A bare name, such as a queue's, is held to the caller's listings instead.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from memvault.core.memory.api import (
    Queue,
    ReviewGroup,
)
from memvault.core.memory.catalogue import claims_in
from memvault.core.vault.vault import OpenVault
from memvault.domain.admission import Reason
from memvault.domain.claim import (
    MEMORY_KINDS,
    UNADMITTED_KINDS,
    CandidateState,
    Claim,
    Unadmitted,
)
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.names import Ruling, RulingKind, RulingState
from memvault.domain.source import Source
from memvault.errors import InvalidInput, NotFound

_QUEUE_BY_REASON = {
    Reason.INSTRUCTS_AGENT: Queue.PERMISSION,
    Reason.PERMISSION_RISK: Queue.PERMISSION,
    Reason.RESTRICTED: Queue.PERMISSION,
    Reason.NEW_TYPE: Queue.NEW_TYPE,
}
_GRAVEST_FIRST = (
    Reason.INSTRUCTS_AGENT,
    Reason.PERMISSION_RISK,
    Reason.RESTRICTED,
    Reason.MEDICAL,
    Reason.LEGAL,
    Reason.FINANCIAL,
)
_ADMIT = "Approve to admit it, or reject it."
_STILL_TRUE = "Approve if it still holds; reject to end it now."


_DIGEST_CHARS = 10
_PART = re.compile(r"(.+@.+)\.([0-9]+)-([0-9]+)")
_LOOK_AGAIN = "Nothing was decided. Look again: reload the page, or run `memvault review list`."


@dataclass(frozen=True)
class ReviewCause:
    """Why an item waits, and what the owner is asked."""

    queue: Queue
    blocked_by: str
    question: str


@dataclass(frozen=True)
class ReviewItem:
    """A memory that waits, in the group of those with the same cause."""

    group: str
    cause: ReviewCause
    entry: Entry[Memory]


def open_items(vault: OpenVault, workspace_name: str) -> list[ReviewItem]:
    workspace = vault.store.workspace_id(workspace_name)
    known, now = claims_in(vault, workspace), vault.ledger.now()
    found: list[tuple[ReviewCause | None, Entry[Memory]]] = []
    for position in known.candidates.values():
        waiting = vault.ledger.at_any(UNADMITTED_KINDS, position)
        if waiting and waiting.record.state is CandidateState.QUARANTINED:
            found.append((_candidate_cause(vault, waiting.record), waiting.holding(waiting.record.memory)))
    for summary in known.claims.values():
        if summary.may_need_review and (entry := vault.ledger.at(Claim, summary.position)):
            found.append((_claim_cause(vault, entry.record, now), entry))
    return [
        ReviewItem(vault.store.id_for(IdKind.GROUP, workspace, cause.queue, cause.blocked_by), cause, entry)
        for cause, entry in found
        if cause and not _is_suspended(vault, entry.record)
    ]


def _is_suspended(vault: OpenVault, memory: Memory) -> bool:
    """Nothing need be decided while a source is missing."""
    sources = (vault.ledger.latest(Source, evidence.source) for evidence in memory.evidence)
    return any(source is None or source.record.missing_since for source in sources)


def _candidate_cause(vault: OpenVault, candidate: Unadmitted) -> ReviewCause:
    """By its gravest reason, so that approving a harmless group never lets a risky claim in."""
    if Reason.EDITED_ON_BOTH_SIDES in candidate.reasons:
        return _edit_cause(vault, candidate)
    reason = next(reason for reason in (*_GRAVEST_FIRST, *Reason) if reason in candidate.reasons)
    memory = candidate.memory
    detail = (
        f" The type is {memory.type!r}." if reason is Reason.NEW_TYPE and isinstance(memory, Claim) else ""
    )
    return ReviewCause(_QUEUE_BY_REASON.get(reason, Queue.ADMISSION), reason.explanation + detail, _ADMIT)


def _edit_cause(vault: OpenVault, edit: Unadmitted) -> ReviewCause:
    blocked_by = Reason.EDITED_ON_BOTH_SIDES.explanation
    rival = vault.ledger.latest_any(MEMORY_KINDS, edit.rival) if edit.rival else None
    if rival is None:
        return ReviewCause(Queue.CONFLICT, f"{blocked_by} It has ended there.", _ADMIT)
    return ReviewCause(
        Queue.CONFLICT,
        f"{blocked_by} There it is {rival.subject}.",
        f"Approve to let your edit win; reject to keep “{rival.record.text}”",
    )


def _claim_cause(vault: OpenVault, claim: Claim, now: datetime) -> ReviewCause | None:
    if claim.has_ended(now) or claim.is_revoked:
        return None
    for dispute in claim.disputes:
        if dispute.is_challenger and dispute.covers(max(now, dispute.starts_at)):
            holder = vault.ledger.latest(Claim, dispute.other)
            return _conflict_cause(claim, holder.record if holder else claim)
    if Freshness.NEEDS_REVIEW in claim.conditions:
        changed = (
            "What it was derived from has changed."
            if claim.derivation
            else "Its source no longer plainly says this."
        )
        return ReviewCause(Queue.STALENESS, changed, _STILL_TRUE)
    if claim.expires_at and claim.expires_at <= now:
        return ReviewCause(
            Queue.STALENESS, "It was temporary, and nothing has confirmed it since.", _STILL_TRUE
        )
    return None


def _conflict_cause(challenger: Claim, holder: Claim) -> ReviewCause:
    question = "Approve to let the new value win; reject to keep the other."
    if challenger.may_coexist:
        return ReviewCause(
            Queue.CONFLICT, "Its key may hold several values. `memvault audit` can declare that.", question
        )
    return ReviewCause(
        Queue.CONFLICT,
        f"A value from {challenger.reliability} disputes one from {holder.reliability}.",
        question,
    )


def open_proposals(vault: OpenVault, workspace_name: str) -> list[ReviewGroup]:
    rulings = vault.ledger.current(Ruling, vault.store.workspace_id(workspace_name))
    return [
        _proposal_group(entry.subject, entry.record)
        for entry in rulings
        if entry.record.state is RulingState.PROPOSED
    ]


def _proposal_group(ruling_id: str, ruling: Ruling) -> ReviewGroup:
    kind, also = ("relation", "key") if ruling.kind is RulingKind.KEY_ALIAS else ("type", "subject")
    return ReviewGroup(
        id=ruling_id,
        queue=Queue.ONTOLOGY,
        blocked_by=f"The {kind} {ruling.name!r} would become {ruling.target!r}.",
        question=f"Approve to make them one {kind}, and one {also} of claims; reject to keep them apart.",
        count=1,
        items=(),
    )


@dataclass(frozen=True)
class PinnedItem:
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
    vault: OpenVault, items: Sequence[ReviewItem], proposals: Iterable[ReviewGroup]
) -> dict[str, PinnedItem]:
    """By bare id. A proposal's id is made from all that it says, and needs no pin."""

    def pinned(name: str, *state: str) -> str:
        return f"{name}@{vault.store.id_for(IdKind.GROUP, name, *state)[-_DIGEST_CHARS:]}"

    members: dict[str, list[str]] = defaultdict(list)
    for item in items:
        members[item.group].append(pinned(item.entry.subject, *_state(item)))
    groups = {group: pinned(group, *ids) for group, ids in members.items()}
    queues = {item.group: item.cause.queue for item in items}
    return {
        bare(each): PinnedItem(each, groups[group], queues[group])
        for group in groups
        for each in members[group]
    } | {each.id: PinnedItem(each.id, each.id, each.queue) for each in proposals}


def _state(item: ReviewItem) -> tuple[str, ...]:
    memory = item.entry.record
    about = (memory.subject, memory.key, memory.value, memory.type) if isinstance(memory, Claim) else ()
    rivals = sorted(each.other for each in memory.disputes) if isinstance(memory, Claim) else ()
    return item.group, item.cause.question, memory.text, *about, *rivals


def choose(
    choices: Collection[PinnedItem], names: Sequence[str], listed: Mapping[Queue, set[str]]
) -> set[str]:
    """The bare ids that `names` stand for. `listed` has no queue that the caller has not looked at."""
    by_name: dict[str, list[PinnedItem]] = defaultdict(list)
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

    def is_as_shown(name: str, each: PinnedItem) -> bool:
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

    def note(self, shown: Collection[PinnedItem], waiting: Collection[PinnedItem]) -> None:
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
