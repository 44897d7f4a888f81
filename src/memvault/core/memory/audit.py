"""One ranked list of what might be tidied. It only proposes."""

from collections import defaultdict
from collections.abc import Iterator

from memvault.core.memory.api import AUDIT, AuditReply, CensusReply, RulingView
from memvault.core.memory.names import census, flips, second_entity
from memvault.core.memory.views import Viewer, open_viewer
from memvault.core.memory.vocabulary import ruling_id
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory, ReplacedBy
from memvault.domain.names import Cardinality, Ruling, RulingKind, RulingState
from memvault.domain.operation import WorkspaceRequest

Proposal = tuple[Ruling, float, str]
"""With its score, and the reason for it."""
EXCERPT_CHARS = 80


@handles(AUDIT)
def audit(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> AuditReply:
    workspace = vault.store.workspace_id(request.workspace)
    viewer = open_viewer(vault, caller.contract, request.workspace)
    entries = vault.ledger.current(Claim, workspace, viewer.position)
    claims = {
        entry.subject: entry.record
        for entry in entries
        if not entry.record.withdrawal and viewer.gate.permits(entry.position)
    }
    ruled = {entry.subject: entry.record for entry in vault.ledger.current(Ruling, workspace)}
    settled = {ruling_id for ruling_id, ruling in ruled.items() if ruling.state is not RulingState.REVERTED}
    proposals = (
        *_aliases(census(vault, caller, request)),
        *_cardinalities(viewer, claims),
        *_splits(viewer, claims),
        *_updates(vault, viewer, workspace),
    )
    views = (
        RulingView(id=ruling_id(vault, workspace, ruling), **dict(ruling), score=round(score, 3), why=why)
        for ruling, score, why in proposals
    )
    return AuditReply(
        proposals=tuple(
            sorted(
                (view for view in views if view.id not in settled), key=lambda view: (-view.score, view.id)
            )
        ),
        ratified=tuple(
            RulingView(id=i, **dict(ruling))
            for i, ruling in ruled.items()
            if ruling.state is RulingState.RATIFIED and caller.contract.is_owner
        ),
    )


def _aliases(names: CensusReply) -> Iterator[Proposal]:
    for kind, pairs in (
        (RulingKind.SUBJECT_ALIAS, names.similar_subjects),
        (RulingKind.KEY_ALIAS, names.similar_keys),
    ):
        for pair in pairs:
            yield (
                Ruling(kind=kind, name=pair.name, target=pair.other),
                pair.likeness,
                f"{pair.name!r} resembles {pair.other!r}.",
            )


def _cardinalities(viewer: Viewer, claims: dict[str, Claim]) -> Iterator[Proposal]:
    by_slot = defaultdict(list)
    for claim_id, claim in claims.items():
        if viewer.vocabulary.declared_cardinality(claim.key) is None:
            by_slot[viewer.vocabulary.slot(claim.subject, claim.key, claim_id)].append(claim)
    doubtful = defaultdict(list)
    for (_, key), members in by_slot.items():
        if flips(members) or any(claim.may_coexist and claim.disputes for claim in members):
            doubtful[key].append(members[0])
    for firsts in doubtful.values():
        key = viewer.vocabulary.key(firsts[0].key)
        why = f"{key!r} has values at the same time, or going back and forth, for {len(firsts)} subject(s)."
        yield (
            Ruling(kind=RulingKind.CARDINALITY, name=key, target=Cardinality.MULTI),
            1 - 0.3 / len(firsts),
            why,
        )


def _splits(viewer: Viewer, claims: dict[str, Claim]) -> Iterator[Proposal]:
    by_subject: defaultdict[str, dict[str, Claim]] = defaultdict(dict)
    key_of = {}
    for claim_id, claim in claims.items():
        subject, key_of[claim_id] = viewer.vocabulary.slot(claim.subject, claim.key, claim_id)
        if viewer.vocabulary.declared_cardinality(claim.key) is not Cardinality.MULTI:
            by_subject[subject][claim_id] = claim
    for members in by_subject.values():
        if other := second_entity(members, key_of):
            name = viewer.vocabulary.subject(members[other[0]].subject, other[0])
            facts = "; ".join(f"{members[i].key} {members[i].value}" for i in other[:3])
            why = f"Two sets of sources disagree about {name!r} on several keys. One says: {facts}."
            yield (
                Ruling(kind=RulingKind.SPLIT, name=name, target=f"{name} (2)", claims=tuple(other)),
                0.8,
                why,
            )


def _updates(vault: OpenVault, viewer: Viewer, workspace: str) -> Iterator[Proposal]:
    """The links that were made, which are in effect already."""
    linked = (viewer.find(entry.subject) for entry in vault.ledger.current(ReplacedBy, workspace))
    for old in filter(None, linked):
        if (link := old.record.replacement) and (new := viewer.find(link.by)):
            yield _update(old, "has replaced" if link.is_certain else "likely replaces", new, link.chance)


def _update(old: Entry[Memory], verb: str, new: Entry[Memory], score: float) -> Proposal:
    why = f"{new.record.text[:EXCERPT_CHARS]!r} {verb} {old.record.text[:EXCERPT_CHARS]!r}."
    return Ruling(kind=RulingKind.UPDATE, name=old.subject, target=new.subject), score, why
