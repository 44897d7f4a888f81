"""A summary of each claim and open candidate, for lists that would otherwise unseal them all."""

from typing import NamedTuple

from memvault.core.vault.state import Changes, Follower
from memvault.domain.claim import UNADMITTED_KINDS, Claim
from memvault.domain.entry import Entry


class ClaimSummary(NamedTuple):
    position: int
    slot: str
    subject: str
    key: str
    type: str
    is_withdrawn: bool
    may_need_review: bool


class WorkspaceClaims(NamedTuple):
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


def _advance(held: WorkspaceClaims, changes: Changes) -> WorkspaceClaims:
    changed = {entry.subject: _summary(entry) for entry in changes.of(Claim)}
    candidates = dict(held.candidates)
    for kind in UNADMITTED_KINDS:
        for entry in changes.of(kind):
            candidates.pop(entry.subject, None)
            if entry.record.is_open:
                candidates[entry.subject] = entry.position
    return WorkspaceClaims(held.claims | changed if changed else held.claims, candidates)


claims_in = Follower(WorkspaceClaims({}, {}), _advance)
