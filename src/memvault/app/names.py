"""The live subjects and keys, and how a name compares with them."""

from collections import Counter
from collections.abc import Collection, Mapping

from memvault.app.claims.vocabulary import live_names
from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.domain.contract import Caller
from memvault.domain.name_checks import near_duplicates, similar_names
from memvault.domain.names import plain_name
from memvault.protocol.base import WorkspaceRequest
from memvault.protocol.names import (
    CENSUS,
    RECONCILE,
    CensusReply,
    Match,
    NearDuplicate,
    Reconciled,
    ReconcileReply,
    ReconcileRequest,
)

SIMILAR_SHOWN = 5


@handles(RECONCILE)
def reconcile(vault: OpenVault, caller: Caller, request: ReconcileRequest) -> ReconcileReply:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    names = live_names(vault, vault.store.workspace_id(request.workspace), viewer.gate)
    subject = _reconcile(request.subject, viewer.vocabulary.subject(request.subject), names)
    keys = {key for each in names.values() for key in each}
    return ReconcileReply(
        subject=subject,
        key=_reconcile(request.key, viewer.vocabulary.key(request.key), keys) if request.key else None,
    )


@handles(CENSUS)
def census(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> CensusReply:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    names = live_names(vault, vault.store.workspace_id(request.workspace), viewer.gate)
    subjects = Counter({subject: sum(keys.values()) for subject, keys in names.items()})
    keys: Counter[str] = Counter()
    for each in names.values():
        keys.update(each)
    return CensusReply(
        subjects=dict(subjects.most_common()),
        keys=dict(keys.most_common()),
        similar_subjects=_pairs(subjects),
        similar_keys=_pairs(keys),
    )


def _reconcile(given: str, canonical: str, known: Collection[str]) -> Reconciled:
    if same := next((name for name in known if plain_name(name) == plain_name(canonical)), None):
        return Reconciled(match=Match.REUSE, name=same)
    similar = tuple(name for name, _ in similar_names(given, known)[:SIMILAR_SHOWN])
    return Reconciled(match=Match.UNCERTAIN if similar else Match.NEW, name=given, similar=similar)


def _pairs(claims_by_name: Mapping[str, int]) -> tuple[NearDuplicate, ...]:
    """In each pair, `other` is the name in wider use."""
    pairs = []
    for first, second, likeness in near_duplicates(claims_by_name):
        name, other = sorted((first, second), key=lambda each: (claims_by_name[each], len(each)))
        pairs.append(NearDuplicate(name=name, other=other, likeness=round(likeness, 3)))
    return tuple(sorted(pairs, key=lambda pair: -pair.likeness))
