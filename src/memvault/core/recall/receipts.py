"""Running a receipt again, at its ledger position and under today's permissions."""

from memvault.core.memory.views import find_memory, open_viewer
from memvault.core.recall.api import REPLAY, ReplayOutcome, ReplayReply, ReplayRequest
from memvault.core.recall.engines import Replay
from memvault.core.recall.models import query_models
from memvault.core.recall.queries import Evaluation
from memvault.core.recall.recall import is_at_hand, open_gates
from memvault.core.search.ranking import RANKER_VERSION
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import require_readable
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.query import Receipt
from memvault.errors import Damaged, InvalidInput


@handles(REPLAY)
def replay(vault: OpenVault, caller: Caller, request: ReplayRequest) -> ReplayReply:
    receipt = request.receipt or _derivation_receipt(vault, caller, request)
    workspaces = (receipt.workspace, *receipt.shared)
    for workspace in workspaces:
        require_readable(vault, caller.contract, workspace)
    head = vault.ledger.head(receipt.position)
    if (head.position, head.hash.hex()) != (receipt.position, receipt.chain_hash):
        return ReplayReply(
            outcome=ReplayOutcome.INTEGRITY_UNKNOWN,
            detail="This ledger does not hold the receipt's position.",
        )
    models = query_models(vault, workspaces, embeds=bool(receipt.embedder), reranks=bool(receipt.reranker))
    needed = (receipt.ranker, receipt.embedder, receipt.reranker)
    if needed != (RANKER_VERSION, models.embedder, models.reranker):
        detail = "It needs ranker {}, embedder {} and reranker {}.".format(
            *(each or "none" for each in needed)
        )
        return ReplayReply(outcome=ReplayOutcome.UNAVAILABLE_MODELS, detail=detail)
    try:
        # The receipt is the caller's own text, so its contract can only narrow what the caller may see today.
        gates = open_gates(vault, caller.contract.within(receipt.contract), workspaces)
        if lost := [memory_id for memory_id in receipt.results if not is_at_hand(vault, gates, memory_id)]:
            named = ", ".join(lost) if request.receipt or caller.contract.is_owner else "some of its inputs"
            return ReplayReply(outcome=ReplayOutcome.MISSING_INPUTS, detail=f"No longer to be had: {named}.")
        pinned = Replay(receipt.proposals)
        results = Evaluation(vault, gates, receipt.position, receipt.clock, models, pinned).run(receipt.query)
    except Damaged as damage:
        return ReplayReply(outcome=ReplayOutcome.INTEGRITY_UNKNOWN, detail=str(damage))
    if tuple(result.id for result in results) == receipt.results:
        return ReplayReply(
            outcome=ReplayOutcome.EXACT,
            detail="The same memories, in the same order.",
            results=tuple(results),
        )
    return ReplayReply(
        outcome=ReplayOutcome.MISMATCH, detail="Other memories, or another order.", results=tuple(results)
    )


def _derivation_receipt(vault: OpenVault, caller: Caller, request: ReplayRequest) -> Receipt:
    require_readable(vault, caller.contract, request.workspace)
    memory = find_memory(open_viewer(vault, caller.contract, request.workspace), request.id or "").record
    if not isinstance(memory, Claim) or memory.derivation is None:
        raise InvalidInput(f"id: {request.id} is not a derived claim, so it has no query to run again.")
    return memory.derivation.receipt
