"""Rulings on names, types and replacements: `audit` proposes them, and the owner decides.

Claims keep the names that they were written with, so every ruling can be reverted. A type of claim grows by
review: candidate, experimental, stable, deprecated.
"""

from collections import defaultdict
from collections.abc import Iterator

from memvault.core.memory.api import (
    ALIAS,
    AUDIT,
    DECLARE_CARDINALITY,
    RULE,
    RULE_ON_REPLACEMENT,
    STAGE_TYPE,
    TYPES,
    AliasRequest,
    AuditReply,
    CardinalityRequest,
    CensusReply,
    ReplacementRequest,
    RuleRequest,
    RulingView,
    StageTypeRequest,
    TypesReply,
)
from memvault.core.memory.catalogue import claims_in, record_type, ruling_id, vocabulary_of
from memvault.core.memory.names import census, flips, second_entity
from memvault.core.memory.views import Viewer, find_memory, open_viewer
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.claim import MEMORY_KINDS, Candidate, Claim
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.job import Priority
from memvault.domain.memory import Memory, ReplacedBy, Replacement
from memvault.domain.names import Cardinality, Ruling, RulingKind, RulingState, Vocabulary, plain_name
from memvault.domain.operation import WorkspaceRequest, WriteRequest
from memvault.errors import InvalidInput, NotFound
from memvault.text.secrets.finding import mask_secrets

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
    unsettled = (view for view in views if view.id not in settled)
    return AuditReply(
        proposals=tuple(sorted(unsettled, key=lambda view: (-view.score, view.id))),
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
            why = f"{pair.name!r} resembles {pair.other!r}."
            yield Ruling(kind=kind, name=pair.name, target=pair.other), pair.likeness, why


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
        score = 1 - 0.3 / len(firsts)
        yield Ruling(kind=RulingKind.CARDINALITY, name=key, target=Cardinality.MULTI), score, why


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
            split = Ruling(kind=RulingKind.SPLIT, name=name, target=f"{name} (2)", claims=tuple(other))
            yield split, 0.8, why


def _updates(vault: OpenVault, viewer: Viewer, workspace: str) -> Iterator[Proposal]:
    """The links that were made, which are in effect already."""
    linked = (viewer.find(entry.subject) for entry in vault.ledger.current(ReplacedBy, workspace))
    for old in filter(None, linked):
        if (link := old.record.replacement) and (new := viewer.find(link.by)):
            yield _update(old, "has replaced" if link.is_certain else "likely replaces", new, link.chance)


def _update(old: Entry[Memory], verb: str, new: Entry[Memory], score: float) -> Proposal:
    why = f"{new.record.text[:EXCERPT_CHARS]!r} {verb} {old.record.text[:EXCERPT_CHARS]!r}."
    return Ruling(kind=RulingKind.UPDATE, name=old.subject, target=new.subject), score, why


@handles(RULE)
def rule(vault: OpenVault, caller: Caller, request: RuleRequest) -> RulingView:
    known = vault.ledger.latest(Ruling, request.id)
    if known and known.workspace == vault.store.workspace_id(request.workspace):
        ruling = known.record
    else:
        proposals = audit(vault, caller, WorkspaceRequest(workspace=request.workspace)).proposals
        proposal = next((each for each in proposals if each.id == request.id), None)
        if proposal is None:
            raise NotFound(f"id: there is no proposal or ruling {request.id}. See `memvault audit`.")
        ruling = Ruling(
            kind=proposal.kind, name=proposal.name, target=proposal.target, claims=proposal.claims
        )
    if request.name and ruling.kind is not RulingKind.SPLIT:
        raise InvalidInput("name: only a split takes a name.")
    return _record(
        vault, request, ruling.but(state=request.state, target=mask_secrets(request.name or ruling.target))
    )


@handles(RULE_ON_REPLACEMENT)
def rule_on_replacement(vault: OpenVault, caller: Caller, request: ReplacementRequest) -> RulingView:
    """The ruling on an `update` that `audit` would list, found by the memory that was replaced."""
    viewer = open_viewer(vault, caller.contract, request.workspace)
    old = find_memory(viewer, request.id)
    if request.by:
        later = find_memory(viewer, request.by)
        if old.subject in (each.subject for each in (later, *viewer.later_words(later))):
            raise InvalidInput(f"by: {request.by} cannot replace a memory that stands in its own place.")
    versions = (entry.record for kind in MEMORY_KINDS for entry in vault.ledger.history(kind, old.subject))
    links = [version.replacement.by for version in versions if version.replacement]
    if not (request.by or links):
        raise InvalidInput(
            f"id: no link says that {request.id} was replaced. `memvault audit` lists the links. "
            "A value of one key is ended by the next: `memvault retract` that one."
        )
    state = RulingState.RATIFIED if request.confirmed else RulingState.DISMISSED
    ruling = Ruling(kind=RulingKind.UPDATE, name=old.subject, target=request.by or links[-1], state=state)
    return _record(vault, request, ruling)


@handles(ALIAS)
def alias(vault: OpenVault, caller: Caller, request: AliasRequest) -> RulingView:
    kind = RulingKind.KEY_ALIAS if request.of_key else RulingKind.SUBJECT_ALIAS
    return _declare(vault, request, kind, request.name, mask_secrets(request.target))


@handles(DECLARE_CARDINALITY)
def declare_cardinality(vault: OpenVault, caller: Caller, request: CardinalityRequest) -> RulingView:
    return _declare(vault, request, RulingKind.CARDINALITY, request.key, request.cardinality)


def _declare(vault: OpenVault, request: WriteRequest, kind: RulingKind, name: str, target: str) -> RulingView:
    ruling = Ruling(kind=kind, name=mask_secrets(name), target=target, state=RulingState.RATIFIED)
    return _record(vault, request, ruling)


def _record(vault: OpenVault, request: WriteRequest, ruling: Ruling) -> RulingView:
    with vault.ledger.writing_once("rule", request.workspace, request.idempotency_key) as write:
        workspace = vault.store.workspace_id(request.workspace)
        subject = ruling_id(vault, workspace, ruling)
        known = vault.ledger.latest(Ruling, subject)
        if not write.is_repeat and (known is None or known.record != ruling):
            before = vocabulary_of(vault, ensure_workspace(vault, write, request.workspace))
            _refuse_a_loop(before, ruling)
            write.append(subject, ruling, workspace=workspace)
            with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
                was_ratified = known is not None and known.record.state is RulingState.RATIFIED
                if ruling.kind is not RulingKind.UPDATE:
                    _rearrange(writer, before)
                else:
                    _apply_update(writer, ruling, was_ratified=was_ratified)
    return RulingView(id=subject, **dict(ruling))


def _refuse_a_loop(vocabulary: Vocabulary, ruling: Ruling) -> None:
    is_alias = ruling.kind in (RulingKind.SUBJECT_ALIAS, RulingKind.KEY_ALIAS)
    if is_alias and ruling.state is RulingState.RATIFIED:
        canonical = vocabulary.key if ruling.kind is RulingKind.KEY_ALIAS else vocabulary.subject
        if plain_name(canonical(ruling.target)) == plain_name(canonical(ruling.name)):
            raise InvalidInput(f"target: {ruling.target!r} and {ruling.name!r} are already one.")


def _rearrange(writer: MemoryWriter, before: Vocabulary) -> None:
    for entry in list(writer.vault.ledger.current(Claim, writer.workspace)):
        claim = entry.record
        was, now = (names.declared_cardinality(claim.key) for names in (before, writer.vocabulary))
        if was != now or writer.slot_of(entry.subject, claim) != entry.parent:
            writer.put(entry.subject, claim)


def _apply_update(writer: MemoryWriter, ruling: Ruling, *, was_ratified: bool) -> None:
    old, new = writer.memory(ruling.name), writer.memory(ruling.target)
    if old is None or new is None or not old.in_source:
        return
    if ruling.state is RulingState.RATIFIED:
        link = Replacement(by=ruling.target, at=new.valid_from, is_certain=True, judge="the owner")
        writer.replace(ruling.name, link)
    elif old.replacement and old.replacement.by == ruling.target:
        writer.replace(ruling.name, None)
    elif was_ratified and not old.replacement and (entry := writer.vault.ledger.latest(Memory, ruling.name)):
        writer.revise_passage(entry, old.but(valid_to=None))  # Format 1 only gave it an end.


@handles(TYPES)
def list_types(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> TypesReply:
    workspace = vault.store.workspace_id(request.workspace)
    vocabulary, known = vocabulary_of(vault, workspace), claims_in(vault, workspace)
    waiting = filter(None, (vault.ledger.at(Candidate, position) for position in known.candidates.values()))
    names = {
        *vocabulary.types,
        *(claim.type for claim in known.claims.values()),
        *(e.record.claim.type for e in waiting),
    }
    return TypesReply(types={name: vocabulary.stage_of(name) for name in sorted(names)})


@handles(STAGE_TYPE)
def stage_type(vault: OpenVault, caller: Caller, request: StageTypeRequest) -> TypesReply:
    with vault.ledger.writing("type", request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            record_type(
                vault, write, ensure_workspace(vault, write, request.workspace), request.type, request.stage
            )
    return list_types(vault, caller, request)
