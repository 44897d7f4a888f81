"""Running a query at one pinned ledger position and clock. A recall is the shortest such query.

Recall and queries. Neither appends to the ledger: the caller keeps the receipt.

Telling the caller which engines answered.

Running a receipt again, at its ledger position and under today's permissions.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memvault.core.memory.catalogue import vocabulary_of
from memvault.core.memory.views import Viewer, find_memory, open_viewer
from memvault.core.recall.api import (
    QUERY,
    RECALL,
    REPLAY,
    EngineOutcome,
    EngineReport,
    QueryRequest,
    RecallReply,
    RecallRequest,
    RecallState,
    ReplayOutcome,
    ReplayReply,
    ReplayRequest,
    Result,
)
from memvault.core.recall.context import QueryModels, query_models
from memvault.core.recall.engines import Question, Replay, Router, engines_for
from memvault.core.recall.selection import Selection
from memvault.core.recall.usefulness import find_episode, note_served
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.search.ranking import RANKER_VERSION, Ranking
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning
from memvault.core.vault.workspaces import require_readable, shared_with
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.contract import OWNER_CONTRACT, Caller, Contract
from memvault.domain.engines import Engine
from memvault.domain.freshness import Freshness
from memvault.domain.memory_view import Considered, Verdict
from memvault.domain.query import (
    At,
    Combine,
    Compose,
    Decay,
    Proposal,
    Query,
    Rank,
    Receipt,
    Require,
    Resolve,
    Select,
    Step,
)
from memvault.errors import Damaged, InvalidInput
from memvault.text.strings import estimate_tokens

_STATE_BY_STATUS = {
    Freshness.STALE: RecallState.STALE,
    Freshness.CHANGED: RecallState.CHANGED_NEEDS_REVIEW,
    Freshness.NEEDS_REVIEW: RecallState.CHANGED_NEEDS_REVIEW,
    Freshness.CONFLICTING: RecallState.CONFLICTING,
    Freshness.UNAVAILABLE: RecallState.UNAVAILABLE,
}

_ORDERS: dict[str, Callable[[Result], Any]] = {
    "relevance": lambda result: result.score,
    "confidence": lambda result: result.claim.confidence.mean if result.claim else 0,
    "recency": lambda result: result.valid_from,
    "reliability": lambda result: result.reliability.rank,
}


@dataclass
class Evaluation:
    vault: OpenVault
    gates: dict[str, Gate]
    """By workspace name."""
    position: int
    clock: datetime
    models: QueryModels
    router: Router | Replay
    explain: bool = False
    proposals: list[Proposal] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)
    set_aside: list[Considered] = field(default_factory=list)
    unfit: list[Result] = field(default_factory=list)
    over_budget: int = 0

    def run(self, query: Query, at: At | None = None, half_life_days: float | None = None) -> list[Result]:
        """A query that is combined with another takes its time and decay from it, unless it has its own."""
        for step in query.steps:
            at = step if isinstance(step, At) else at
            half_life_days = step.half_life_days if isinstance(step, Decay) else half_life_days
        results: list[Result] = []
        for step in query.steps:
            match step:
                case Select():
                    results = self._select(step, at or At(), half_life_days)
                case Rank():
                    results = sorted(results, key=_ORDERS[step.by], reverse=True)
                case Combine():
                    results = self._combine(results, self.run(step.other, at, half_life_days), step)
                case Resolve():
                    kept = [r for r in results if not any(rival.preferred for rival in r.conflicts)]
                    results = self._keep(results, kept, "the other side of its conflict is preferred")
                case Require():
                    kept = [result for result in results if result.status in step.statuses]
                    self.unfit += [result for result in results if result.status not in step.statuses]
                    results = self._keep(results, kept, "its status does not suit this use")
                case Compose():
                    kept = list(_within_budget(results, step.budget_tokens))
                    self.over_budget += len(results) - len(kept)
                    results = self._keep(results, kept, "it did not fit in the budget")
        return results

    def _select(self, select: Select, at: At, half_life_days: float | None) -> list[Result]:
        """Scores are absolute, so those of several workspaces can be merged."""
        ledger = self.vault.ledger
        position = min(self.position, ledger.position_at(at.known_at)) if at.known_at else self.position
        clock, results, started = at.known_at or self.clock, [], []
        for number, (name, gate) in enumerate(self.gates.items(), start=len(self.rankings)):
            vocabulary = vocabulary_of(self.vault, self.vault.store.workspace_id(name), position)
            viewer = Viewer(
                ledger,
                self.vault.store.snapshots,
                gate,
                vocabulary,
                position,
                clock,
                at.as_of or clock,
                half_life_days,
            )
            selection = Selection(self.vault, name, viewer, self.models, self.explain)
            started.append((number, selection, self.router.ask(number, Question(name, viewer, select))))
        for number, selection, answers in started:  # The other engines are at work on all of them by now.
            results += selection.run(select, answers)
            self.proposals += (
                Proposal(selection=number, engine=engine, ids=tuple(entry.subject for entry in entries))
                for engine, entries in selection.proposed.items()
                if entries
            )
            self.rankings.append(selection.ranking)
            self.set_aside += selection.set_aside
            self.unfit += selection.unfit
        results.sort(key=_ORDERS["relevance" if select.text or select.ids else "recency"], reverse=True)
        return self._keep(results, results[: select.limit], "it ranked below the limit")

    def _combine(self, results: list[Result], others: list[Result], step: Combine) -> list[Result]:
        if step.how == "union":
            own = {result.id for result in results}
            return results + [other for other in others if other.id not in own]
        shared = {other.id for other in others}
        kept = [result for result in results if (result.id in shared) == (step.how == "intersection")]
        return self._keep(results, kept, f"it is not in the {step.how}")

    def _keep(self, results: Sequence[Result], kept: list[Result], reason: str) -> list[Result]:
        kept_ids = {result.id for result in kept}
        dropped = (result for result in results if self.explain and result.id not in kept_ids)
        self.set_aside += (
            Considered(id=each.id, text=each.text, verdict=Verdict.LEFT_OUT, reason=reason)
            for each in dropped
        )
        return kept


def _within_budget(results: Sequence[Result], budget_tokens: int) -> Iterator[Result]:
    for result in results:
        cost = estimate_tokens(result.text) + sum(estimate_tokens(rival.text) for rival in result.conflicts)
        if cost <= budget_tokens:
            budget_tokens -= cost
            yield result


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
