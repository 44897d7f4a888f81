"""`summarize` and `dream`: the provider proposes derived claims, and admission decides on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memvault.app.claims.admitting import propose
from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.deriving import Grounds
from memvault.app.dispatch import handles
from memvault.app.outcomes.material import Material
from memvault.app.provider import MeteredProvider, may_send
from memvault.app.vault import OpenVault
from memvault.app.writing import reply_to
from memvault.domain.claim import Candidate, CandidateState, Claim
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Caller, Right, reading_up_to
from memvault.domain.drafting import ClaimDraft
from memvault.domain.entry import Written
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Priority
from memvault.domain.names import plain_value
from memvault.models.inference import DREAMING, SUMMARIZING, Purpose, infer
from memvault.protocol.base import WriteRequest
from memvault.protocol.outcomes import DREAM, SUMMARIZE, InferredClaim, InferredReply, SummarizeRequest
from memvault.protocol.recall import Result
from memvault.store.ledger import Write


@handles(SUMMARIZE)
def summarize(vault: OpenVault, caller: Caller, request: SummarizeRequest) -> InferredReply:
    return _infer(vault, caller, request, SUMMARIZING, lambda material: material.about(request.topic))


@handles(DREAM)
def dream(vault: OpenVault, caller: Caller, request: WriteRequest) -> InferredReply:
    return _infer(vault, caller, request, DREAMING, Material.to_dream_on)


def _infer(
    vault: OpenVault,
    caller: Caller,
    request: WriteRequest,
    purpose: Purpose,
    choose: Callable[[Material], list[Result]],
) -> InferredReply:
    caller.contract.require(Right.READ)
    key = (purpose.name, caller.id, request.workspace, request.idempotency_key)
    with vault.ledger.writing(*key) as write:
        delivered = vault.ledger.written_with(Written, write)
    if delivered:  # The provider is not paid twice.
        return _reply(vault, caller, request.workspace, delivered[0].record, ())
    provider = MeteredProvider(vault, purpose.name)
    material = Material(vault, _for_the_provider(vault, caller), request.workspace)
    read = choose(material)
    if len(read) < purpose.inputs_min:
        return InferredReply(notices=(*material.notices, "There is too little memory to derive from."))
    inferences, malformed = infer(provider, purpose, read)
    grounded = [(each.draft, grounds) for each in inferences if (grounds := material.grounds(each.cites))]
    with vault.ledger.writing(*key) as write:
        if not write.is_repeat:
            _propose(vault, write, request.workspace, f"{provider.version} {purpose.version}", grounded)
        written = vault.ledger.written_with(Written, write)[0].record
    dropped = {
        "were malformed, held a secret, or cited too little of what was sent": malformed,
        "cited memory that changed meanwhile": len(inferences) - len(grounded),
        "had been proposed before": len(grounded) - len(written.memories),
    }
    notices = [f"{count} proposal(s) {why}." for why, count in dropped.items() if count > 0]
    return _reply(vault, caller, request.workspace, written, (*material.notices, *notices))


def _for_the_provider(vault: OpenVault, caller: Caller) -> Caller:
    if may_send(vault, Sensitivity.RESTRICTED):
        return caller
    return replace(caller, contract=caller.contract.within(reading_up_to(Sensitivity.HIGH)))


def _propose(
    vault: OpenVault,
    write: Write,
    workspace: str,
    proposer: str,
    drafts: Sequence[tuple[ClaimDraft, Grounds]],
) -> None:
    """Even for the owner: these are a model's words."""
    with claim_book(vault, write, vault.store.workspace_id(workspace), Priority.AWAITED) as book:
        claims = (grounds.claim(book, draft) for draft, grounds in drafts)
        ids = propose(
            book, [Candidate(claim=each, proposer=proposer) for each in claims if _is_new(book, each)]
        )
    write.append(new_id(IdKind.WRITE), Written(memories=tuple(dict.fromkeys(ids))))


def _is_new(book: ClaimBook, claim: Claim) -> bool:
    """What was decided on the same inputs stays decided, so that the owner's rejection holds."""
    earlier = (entry.record for entry in book.vault.ledger.children(Candidate, book.slot_of("", claim)))
    return not any(
        each.state is not CandidateState.DISCARDED
        and plain_value(each.claim.value) == plain_value(claim.value)
        and set(each.claim.grounds) == set(claim.grounds)
        for each in earlier
    )


def _reply(
    vault: OpenVault, caller: Caller, workspace: str, written: Written, notices: Sequence[str]
) -> InferredReply:
    claims = []
    for claim_id in written.memories:
        if candidate := vault.ledger.latest(Candidate, claim_id):
            claim = candidate.record.claim
            fate = reply_to(vault, caller, workspace, Written(memories=(claim_id,)))
            claims.append(InferredClaim(**dict(fate), text=claim.text, derived_from=tuple(claim.grounds)))
    stuck = dict.fromkeys(notice for claim in claims for notice in claim.notices)
    return InferredReply(claims=tuple(claims), notices=(*notices, *stuck))
