"""Recall and queries. Neither appends to the ledger: the caller keeps the receipt.

Telling the caller which engines answered.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from memvault.core.recall.api import (
    QUERY,
    RECALL,
    EngineOutcome,
    EngineReport,
    QueryRequest,
    RecallReply,
    RecallRequest,
    RecallState,
    Result,
)
from memvault.core.recall.engines import Replay, Router
from memvault.core.recall.models import QueryModels, query_models
from memvault.core.recall.queries import Evaluation
from memvault.core.recall.routing import engines_for
from memvault.core.recall.usefulness import find_episode, note_served
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.search.ranking import RANKER_VERSION, Ranking
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning
from memvault.core.vault.workspaces import shared_with
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import OWNER_CONTRACT, Caller, Contract
from memvault.domain.engines import Engine
from memvault.domain.freshness import Freshness
from memvault.domain.memory_view import Considered, Verdict
from memvault.domain.query import At, Compose, Decay, Proposal, Query, Receipt, Select, Step

_STATE_BY_STATUS = {
    Freshness.STALE: RecallState.STALE,
    Freshness.CHANGED: RecallState.CHANGED_NEEDS_REVIEW,
    Freshness.NEEDS_REVIEW: RecallState.CHANGED_NEEDS_REVIEW,
    Freshness.CONFLICTING: RecallState.CONFLICTING,
    Freshness.UNAVAILABLE: RecallState.UNAVAILABLE,
}


def engine_reports(
    reports: Sequence[EngineReport], rankings: Sequence[Ranking], proposals: Sequence[Proposal]
) -> tuple[EngineReport, ...]:
    """One for each engine, however often it was asked. A single miss shows."""
    misses_last = sorted(reports, key=lambda report: report.outcome is not EngineOutcome.ANSWERED)
    by_engine = {report.engine: report for report in misses_last}
    proposed = Counter(proposal.engine for proposal in proposals for _ in proposal.ids)
    proposed[Engine.LOCAL] = sum(len(ranking.hits) for ranking in rankings)
    return tuple(
        by_engine[engine].model_copy(update={"proposed": proposed[engine]})
        for engine in Engine
        if engine in by_engine
    )


def engine_notices(reports: Sequence[EngineReport]) -> list[str]:
    missing = (report for report in reports if report.outcome is not EngineOutcome.ANSWERED)
    return [f"The engine `{report.engine}` gave no answer: {report.detail}." for report in missing]


@handles(RECALL)
def recall(vault: OpenVault, caller: Caller, request: RecallRequest) -> RecallReply:
    engines = request.engines or engines_for(
        request.query,
        request.effort,
        in_session=request.working_set_id is not None,
        has_hindsight=vault.settings.hindsight.url is not None,
    )
    steps: list[Step] = [
        Select(
            text=request.query,
            type=request.type,
            limit=request.limit,
            effort=request.effort,
            engines=engines,
            working_set_id=request.working_set_id,
            usefulness=request.usefulness,
        )
    ]
    if request.as_of or request.known_at:
        steps.append(At(as_of=request.as_of, known_at=request.known_at))
    if half_life_days := request.half_life_days or vault.settings.half_life_days:
        steps.append(Decay(half_life_days=half_life_days))
    if request.budget_tokens:
        steps.append(Compose(budget_tokens=request.budget_tokens))
    return query(
        vault,
        caller,
        QueryRequest(
            workspace=request.workspace,
            query=Query(steps=tuple(steps)),
            explain=request.explain,
            use=request.use,
            include_shared=request.include_shared,
            episode=request.episode,
        ),
    )


@handles(QUERY)
def query(vault: OpenVault, caller: Caller, request: QueryRequest) -> RecallReply:
    if request.episode is None:
        return _answer(vault, caller, request)
    episode = find_episode(vault, caller, request.workspace, request.episode)
    reply = _answer(vault, caller, request)
    note_served(vault, episode, reply.results)
    return reply


def _answer(vault: OpenVault, caller: Caller, request: QueryRequest) -> RecallReply:
    contract = caller.contract.for_use(request.use)
    wanted = request.query.requiring(contract.checks_of(request.use).statuses)
    clock = vault.ledger.now()
    head = vault.ledger.head(vault.ledger.position_at(clock))
    shared = shared_with(vault, caller.contract) if request.include_shared else ()
    gates = open_gates(vault, contract, (request.workspace, *shared))
    nothing = "Nothing" if contract == OWNER_CONTRACT else "Nothing for this token and use"
    models = QueryModels(notices=[f"{nothing} is stored in the workspace {request.workspace!r} yet."])
    if any(gate.permits_anything for gate in gates.values()):
        models = query_models(vault, gates, embeds=True, reranks=wanted.is_deep)
    router = Router(vault)
    evaluation = Evaluation(vault, gates, head.position, clock, models, router, request.explain)
    results = evaluation.run(wanted)
    engines = engine_reports(router.reports, evaluation.rankings, evaluation.proposals)
    notices = [*models.notices, *engine_notices(engines), *_shortfalls(evaluation, models)]
    if not results and contract.max_sensitivity != caller.contract.max_sensitivity:
        notices.append(f"This use takes memory only up to {contract.max_sensitivity} sensitivity.")
    if vault.store.damage.findings().withheld and (warning := damage_warning(vault)):
        notices.append(warning)
    withheld = _withheld_keys(vault, evaluation, results) if contract.names_withheld else ()
    unmentioned = Counter(word for ranking in evaluation.rankings for word in ranking.unmentioned)
    return RecallReply(
        state=_state(results, evaluation, is_restricted=bool(withheld)),
        withheld=withheld,
        results=tuple(results),
        notices=tuple(notices),
        engines=engines,
        unmentioned=tuple(word for word, count in unmentioned.items() if count >= len(gates))
        if request.explain
        else None,
        considered=(*map(_served, results), *evaluation.set_aside) if request.explain else None,
        receipt=Receipt(
            workspace=request.workspace,
            shared=tuple(gates)[1:],
            query=wanted,
            position=head.position,
            chain_hash=head.hash.hex(),
            clock=clock,
            contract=contract,
            ranker=RANKER_VERSION,
            embedder=models.embedder,
            reranker=models.reranker,
            proposals=tuple(evaluation.proposals),
            results=tuple(result.id for result in results),
        ),
    )


def _shortfalls(evaluation: Evaluation, models: QueryModels) -> Iterator[str]:
    waiting = max((ranking.without_vector for ranking in evaluation.rankings), default=0)
    if models.embedder and waiting:
        yield f"{waiting} memories have no vector yet, and match by keyword only."
    if evaluation.over_budget:
        yield f"{evaluation.over_budget} result(s) did not fit in the budget."
    if evaluation.unfit:
        yield f"{len(evaluation.unfit)} result(s) are not fresh enough for this use."


def _withheld_keys(vault: OpenVault, evaluation: Evaluation, served: Sequence[Result]) -> tuple[str, ...]:
    """Of claims alone, and only about a subject that the caller was just served: a guess finds nothing."""
    subjects = {result.claim.subject for result in served if result.claim}
    every = Evaluation(
        vault,
        open_gates(vault, OWNER_CONTRACT, evaluation.gates),
        evaluation.position,
        evaluation.clock,
        QueryModels(),
        Replay(),
    )
    claims = (result for subject in subjects for result in every.run(Query.select(subject=subject)))
    return tuple(
        sorted({r.claim.key for r in claims if r.claim and not is_at_hand(vault, evaluation.gates, r.id)})
    )


def open_gates(vault: OpenVault, contract: Contract, workspaces: Iterable[str]) -> dict[str, Gate]:
    now = vault.ledger.now()
    with vault.precedence.taken():
        return {
            name: Gate(corpus_of(vault, vault.store.workspace_id(name)), contract, now) for name in workspaces
        }


def is_at_hand(vault: OpenVault, gates: dict[str, Gate], memory_id: str) -> bool:
    entry = vault.ledger.latest_any(MEMORY_KINDS, memory_id)
    return entry is not None and any(gate.permits(entry.position) for gate in gates.values())


def _state(results: Sequence[Result], evaluation: Evaluation, *, is_restricted: bool) -> RecallState:
    """The best result's, but a conflict among the first few must not hide behind the passage it came from."""
    if is_restricted:
        return RecallState.RESTRICTED
    results = results or evaluation.unfit  # Their state says why the use gets nothing.
    if not results:
        return RecallState.CURRENT if evaluation.over_budget else RecallState.NO_EVIDENCE
    if any(result.status is Freshness.CONFLICTING for result in results[:3]):
        return RecallState.CONFLICTING
    return _STATE_BY_STATUS.get(results[0].status, RecallState.CURRENT)


def gravest_state(results: Iterable[Result]) -> RecallState:
    statuses = {result.status for result in results}
    states = (
        _STATE_BY_STATUS[status]
        for status in reversed(Freshness)
        if status in statuses & _STATE_BY_STATUS.keys()
    )
    return next(states, RecallState.CURRENT)


def _served(result: Result) -> Considered:
    reason = (
        f"it seems to update {result.seems_to_update}"
        if result.seems_to_update
        else f"it scored {result.score:.3f}"
    )
    return Considered(id=result.id, text=result.text, verdict=Verdict.SERVED, reason=reason)
