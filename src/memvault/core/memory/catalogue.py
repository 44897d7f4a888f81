"""What lists and writes need to know of a workspace's claims, without unsealing them all.

That is a summary of each claim, the names that the owner's rulings make canonical, and the slots that those
names lead to.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from memvault.core.search.gate import Gate
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import UNADMITTED_KINDS, Claim
from memvault.domain.clock import NEVER
from memvault.domain.entry import Entry, IdKind
from memvault.domain.names import Ruling, RulingKind, RulingState, TypeStage, Vocabulary, plain_name
from memvault.store.ledger import Write


class ClaimSummary(NamedTuple):
    """What a list needs of one claim."""

    position: int
    slot: str
    subject: str
    key: str
    type: str
    is_withdrawn: bool
    may_need_review: bool


class WorkspaceClaims(NamedTuple):
    """The summaries of one workspace, by id."""

    claims: dict[str, ClaimSummary]
    candidates: dict[str, int]
    """The position of each open candidate and held passage."""


def _summary(entry: Entry[Claim]) -> ClaimSummary:
    claim = entry.record
    return ClaimSummary(
        position=entry.position,
        slot=entry.parent or "",
        subject=claim.subject,
        key=claim.key,
        type=claim.type,
        is_withdrawn=claim.withdrawal is not None,
        may_need_review=bool(claim.conditions or claim.disputes or claim.expires_at),
    )


def _with_claims(held: WorkspaceClaims, changes: Changes) -> WorkspaceClaims:
    changed = {entry.subject: _summary(entry) for entry in changes.of(Claim)}
    candidates = dict(held.candidates)
    for kind in UNADMITTED_KINDS:
        for entry in changes.of(kind):
            candidates.pop(entry.subject, None)
            if entry.record.is_open:
                candidates[entry.subject] = entry.position
    return WorkspaceClaims(held.claims | changed if changed else held.claims, candidates)


claims_in = Follower(WorkspaceClaims({}, {}), _with_claims)


class _Rulings(NamedTuple):
    by_id: dict[str, Entry[Ruling]]
    """In the order of their last change, since the later of two stands."""
    last_position: int
    vocabulary: Vocabulary


def _with_rulings(held: _Rulings, changes: Changes) -> _Rulings:
    if not (changed := {entry.subject: entry for entry in changes.of(Ruling)}):
        return held
    by_id = {each: entry for each, entry in held.by_id.items() if each not in changed} | changed
    last_position = max(entry.position for entry in changed.values())
    return _Rulings(by_id, last_position, Vocabulary(entry.record for entry in by_id.values()))


_rulings = Follower(_Rulings({}, 0, Vocabulary(())), _with_rulings)


def vocabulary_of(vault: OpenVault, workspace: str, position: int = NEVER) -> Vocabulary:
    """Only a look into the past, or from within a write, reads the rulings again."""
    if not vault.store.database.is_writing and (held := _rulings(vault, workspace)).last_position <= position:
        return held.vocabulary
    return Vocabulary(entry.record for entry in vault.ledger.current(Ruling, workspace, position))


def slot_id(vault: OpenVault, workspace: str, slot: tuple[str, str]) -> str:
    """The parent of every claim about one subject and key."""
    return vault.store.id_for(IdKind.SLOT, workspace, *slot)


def live_names(vault: OpenVault, workspace: str, gate: Gate) -> dict[str, dict[str, int]]:
    """Each subject that the caller may see, its keys, and how many claims each has."""
    vocabulary = vocabulary_of(vault, workspace)
    spellings: dict[str, str] = {}
    names: dict[str, dict[str, int]] = {}
    claims = claims_in(vault, workspace).claims
    permitted = gate.permits_each(np.array([claim.position for claim in claims.values()], np.int64))
    for claim_id, claim in compress(claims.items(), permitted):
        if not claim.is_withdrawn:
            subject, key = vocabulary.subject(claim.subject, claim_id), vocabulary.key(claim.key)
            keys = names.setdefault(spellings.setdefault(f"subject {plain_name(subject)}", subject), {})
            key = spellings.setdefault(f"key {plain_name(key)}", key)
            keys[key] = keys.get(key, 0) + 1
    return names


def ruling_id(vault: OpenVault, workspace: str, ruling: Ruling) -> str:
    """A proposal keeps its id from one audit to the next, and once ratified."""
    about = {RulingKind.CARDINALITY: (), RulingKind.TYPE: (), RulingKind.SPLIT: ruling.claims}.get(
        ruling.kind, (plain_name(ruling.target),)
    )
    return vault.store.id_for(IdKind.RULING, workspace, ruling.kind, plain_name(ruling.name), *about)


def record_type(vault: OpenVault, write: Write, workspace: str, claim_type: str, stage: TypeStage) -> None:
    ruling = Ruling(kind=RulingKind.TYPE, name=claim_type, target=stage.value, state=RulingState.RATIFIED)
    write.append(ruling_id(vault, workspace, ruling), ruling, workspace=workspace)
