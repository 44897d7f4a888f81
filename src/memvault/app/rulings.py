"""Ratifying and reverting rulings. Claims keep the names they were written with, so each is reversible."""

from memvault.app.audit import audit
from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.claims.vocabulary import ruling_id, vocabulary_of
from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.app.workspaces import ensure_workspace
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput, NotFound
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.names import Ruling, RulingKind, RulingState, Vocabulary, plain_name
from memvault.domain.secrets import mask_secrets
from memvault.protocol.base import WorkspaceRequest, WriteRequest
from memvault.protocol.names import (
    ALIAS,
    DECLARE_CARDINALITY,
    RULE,
    AliasRequest,
    CardinalityRequest,
    RuleRequest,
    RulingView,
)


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


@handles(ALIAS)
def alias(vault: OpenVault, caller: Caller, request: AliasRequest) -> RulingView:
    kind = RulingKind.KEY_ALIAS if request.of_key else RulingKind.SUBJECT_ALIAS
    ruling = Ruling(
        kind=kind,
        name=mask_secrets(request.name),
        target=mask_secrets(request.target),
        state=RulingState.RATIFIED,
    )
    return _record(vault, request, ruling)


@handles(DECLARE_CARDINALITY)
def declare_cardinality(vault: OpenVault, caller: Caller, request: CardinalityRequest) -> RulingView:
    key = mask_secrets(request.key)
    return _record(
        vault,
        request,
        Ruling(kind=RulingKind.CARDINALITY, name=key, target=request.cardinality, state=RulingState.RATIFIED),
    )


def _record(vault: OpenVault, request: WriteRequest, ruling: Ruling) -> RulingView:
    with vault.ledger.writing_once("rule", request.workspace, request.idempotency_key) as write:
        workspace = vault.store.workspace_id(request.workspace)
        subject = ruling_id(vault, workspace, ruling)
        known = vault.ledger.latest(Ruling, subject)
        if not write.is_repeat and (known is None or known.record != ruling):
            before = vocabulary_of(vault, ensure_workspace(vault, write, request.workspace))
            _refuse_a_loop(before, ruling)
            write.append(subject, ruling, workspace=workspace)
            with claim_book(vault, write, workspace, Priority.AWAITED) as book:
                was_ratified = known is not None and known.record.state is RulingState.RATIFIED
                if ruling.kind is not RulingKind.UPDATE:
                    _rearrange(book, before)
                elif was_ratified != (ruling.state is RulingState.RATIFIED):
                    _apply_update(book, ruling)
    return RulingView(id=subject, **dict(ruling))


def _refuse_a_loop(vocabulary: Vocabulary, ruling: Ruling) -> None:
    canonical = {RulingKind.SUBJECT_ALIAS: vocabulary.subject, RulingKind.KEY_ALIAS: vocabulary.key}.get(
        ruling.kind
    )
    if (
        canonical
        and ruling.state is RulingState.RATIFIED
        and plain_name(canonical(ruling.target)) == plain_name(canonical(ruling.name))
    ):
        raise InvalidInput(f"target: {ruling.target!r} and {ruling.name!r} are already one.")


def _rearrange(book: ClaimBook, before: Vocabulary) -> None:
    for entry in list(book.vault.ledger.current(Claim, book.workspace)):
        claim = entry.record
        moved = book.slot_of(entry.subject, claim) != entry.parent
        if moved or before.declared_cardinality(claim.key) != book.vocabulary.declared_cardinality(claim.key):
            book.put(entry.subject, claim)


def _apply_update(book: ClaimBook, ruling: Ruling) -> None:
    old, new = (book.vault.ledger.latest(Memory, passage) for passage in (ruling.name, ruling.target))
    if old and new and old.record.in_source:
        ends_at = (
            max(old.record.valid_from, new.record.valid_from)
            if ruling.state is RulingState.RATIFIED
            else None
        )
        book.revise_passage(old, old.record.but(valid_to=ends_at))
