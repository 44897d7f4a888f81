"""Recall: the gate, then the ranker, then the ledger for the finalists' text. It writes nothing."""

from collections.abc import Sequence

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.budget import estimate_tokens
from memvault.domain.contract import Caller
from memvault.domain.errors import Unavailable
from memvault.domain.memory import Freshness, Memory
from memvault.domain.scope import Scope
from memvault.projections.search.evidence import EmbedQuery
from memvault.projections.search.gate import allow
from memvault.projections.search.ranking import Hit, rank
from memvault.protocol.recall import RECALL, RecallReply, RecallRequest, RecallState, Result, ScoreBreakdown


@handles(RECALL)
def recall(vault: OpenVault, caller: Caller, request: RecallRequest) -> RecallReply:
    known_at = request.known_at or vault.ledger.now()
    scope = Scope(caller.contract, vault.ledger.position_at(known_at), request.as_of or known_at)
    corpus = vault.corpus(vault.store.workspace_id(request.workspace))
    if not corpus.segments:
        notice = f"Nothing is stored in the workspace {request.workspace!r} yet."
        return RecallReply(state=RecallState.NO_EVIDENCE, results=(), notices=(notice,))
    embed, notices = _query_embedder(vault)
    ranking = rank(allow(corpus, scope), request.query, embed, request.limit)
    if not notices and ranking.without_vector:
        notices.append(f"{ranking.without_vector} memories have no vector yet, and match by keyword only.")
    viewer = Viewer(vault.ledger, scope.position, known_at)
    found = [result for hit in ranking.hits if (result := _result(vault, viewer, hit, request.explain))]
    results = _within_budget(found, request.budget_tokens)
    if len(results) < len(found):
        notices.append(
            f"{len(found) - len(results)} result(s) did not fit in {request.budget_tokens} tokens."
        )
    return RecallReply(
        state=_state(found),
        results=tuple(results),
        notices=tuple(notices),
        unmentioned=ranking.unmentioned if request.explain else None,
    )


def _query_embedder(vault: OpenVault) -> tuple[EmbedQuery, list[str]]:
    try:
        embedder = vault.embedder.get()
    except Unavailable as cause:
        return lambda _: None, [f"Keyword recall only: {cause}. `memvault doctor` fetches the model."]
    if vault.vector_model() not in (None, embedder.version):
        return lambda _: None, [
            "Keyword recall only: the embedder has changed. `memvault jobs` embeds everything again."
        ]
    return embedder.embed_query, []


def _result(vault: OpenVault, viewer: Viewer, hit: Hit, explain: bool) -> Result | None:
    entry = vault.ledger.at(Memory, hit.position)
    if entry is None:
        return None
    breakdown = ScoreBreakdown(parts=hit.parts, signals=hit.signals, matched=hit.matched) if explain else None
    return Result(**dict(viewer.view(entry)), score=hit.score, explanation=breakdown)


def _within_budget(results: Sequence[Result], budget_tokens: int | None) -> list[Result]:
    if budget_tokens is None:
        return list(results)
    kept = []
    for result in results:
        if (cost := estimate_tokens(result.text)) <= budget_tokens:
            kept.append(result)
            budget_tokens -= cost
    return kept


def _state(results: Sequence[Result]) -> RecallState:
    if not results:
        return RecallState.NO_EVIDENCE
    return RecallState.UNAVAILABLE if results[0].status is Freshness.UNAVAILABLE else RecallState.CURRENT
