"""A summary of each claim and open candidate, for lists that would otherwise unseal them all."""

import threading
from typing import NamedTuple

from memvault.domain.claim import UNADMITTED_KINDS, Claim
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.store.ledger import Ledger


class ClaimSummary(NamedTuple):
    position: int
    slot: str
    subject: str
    key: str
    type: str
    is_withdrawn: bool
    may_need_review: bool


class WorkspaceClaims(NamedTuple):
    through: int
    claims: dict[str, ClaimSummary]
    candidates: dict[str, int]
    """The position of each open candidate and held passage."""


class ClaimCatalogue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._workspaces: dict[str, WorkspaceClaims] = {}
        self._lock = threading.Lock()

    def of(self, workspace: str) -> WorkspaceClaims:
        """Call outside a write, which could still be rolled back. What it returns is never changed."""
        with self._lock:
            held = self._workspaces.get(workspace) or WorkspaceClaims(0, {}, {})
            head = self._ledger.last_position(workspace)
            if held.through < head:
                if held.through < self._ledger.last_of_kind(Purge, workspace):
                    held = WorkspaceClaims(0, {}, {})
                held = self._workspaces[workspace] = self._catch_up(held, workspace, head)
            return held

    def discard(self) -> None:
        with self._lock:
            self._workspaces.clear()

    def _catch_up(self, held: WorkspaceClaims, workspace: str, head: int) -> WorkspaceClaims:
        changed = {e.subject: _summary(e) for e in self._ledger.current(Claim, workspace, head, held.through)}
        candidates = dict(held.candidates)
        for kind in UNADMITTED_KINDS:
            for entry in self._ledger.current(kind, workspace, head, held.through):
                candidates.pop(entry.subject, None)
                if entry.record.is_open:
                    candidates[entry.subject] = entry.position
        return WorkspaceClaims(head, held.claims | changed if changed else held.claims, candidates)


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
