"""Folding duplicates and promoting what keeps helping. It changes no memory, only how they are served."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from memvault.app.dispatch import handles
from memvault.app.outcomes.usefulness import record_usefulness
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.app.views import Viewer
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.outcomes import Fold, Usefulness, likeness
from memvault.protocol.outcomes import CONSOLIDATE, ConsolidateReply, ConsolidateRequest
from memvault.store.ledger import Ledger, Write

Group = list[Entry[Memory]]


@handles(CONSOLIDATE)
def consolidate(vault: OpenVault, caller: Caller, request: ConsolidateRequest) -> ConsolidateReply:
    """It needs no idempotency key: a second delivery finds nothing left to do."""
    viewer = open_viewer(vault, caller.contract, request.workspace)
    workspace = vault.store.workspace_id(request.workspace)
    groups, rising = list(_unfolded(viewer, workspace)), list(_unpromoted(viewer, workspace))
    reply = ConsolidateReply(
        folded=tuple(tuple(map(viewer.view, group)) for group in groups),
        promoted=tuple(map(viewer.view, rising)),
    )
    if not request.dry_run:
        with vault.ledger.writing("consolidate", workspace, str(viewer.position), caller.id) as write:
            if not write.is_repeat:
                _fold(vault.ledger, write, [entry for group in groups for entry in group])
                _promote(vault.ledger, write, rising)
    return reply


def _unfolded(viewer: Viewer, workspace: str) -> Iterator[Group]:
    allowed = viewer.gate.allow(viewer.position, viewer.clock)
    alike: defaultdict[Hashable, list[str]] = defaultdict(list)
    for entry in viewer.ledger.current(Memory, workspace, viewer.position):
        if allowed.holds(entry.position):
            alike[likeness(entry.record)].append(entry.subject)
    for ids in alike.values():
        if len(ids) > 1 and not all(viewer.ledger.latest(Fold, each) for each in ids):
            yield [entry for entry in map(viewer.find, ids) if entry]


def _unpromoted(viewer: Viewer, workspace: str) -> Iterator[Entry[Memory]]:
    allowed = viewer.gate.allow(viewer.position, viewer.clock)
    for known in viewer.ledger.current(Usefulness, workspace, viewer.position):
        entry = (
            viewer.find(known.subject) if known.record.keeps_helping and not known.record.promoted else None
        )
        if entry and allowed.holds(entry.position) and viewer.status(entry) is Freshness.FRESH:
            yield entry


def _fold(ledger: Ledger, write: Write, passages: Group) -> None:
    for entry in passages:  # One may have been purged meanwhile.
        if ledger.latest(Memory, entry.subject) and not ledger.latest(Fold, entry.subject):
            write.append(entry.subject, Fold(), workspace=entry.workspace)


def _promote(ledger: Ledger, write: Write, memories: Group) -> None:
    for entry in memories:  # An outcome may have been reported meanwhile.
        if (known := ledger.latest(Usefulness, entry.subject)) and known.record.keeps_helping:
            record_usefulness(write, entry.subject, entry.workspace, known.record.but(promoted=True))
