"""Recall, queries and replays. A recall is the shortest query, and a replay runs a receipt's query again.

None of them appends to the ledger: the caller keeps the receipt.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from memvault.core.memory.views import find_memory, open_viewer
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
from memvault.core.recall.context import ReadContext
from memvault.core.recall.engines import Collect, EngineAnswer, ask_engines, engines_for
from memvault.core.recall.selection import Selection, Selector
from memvault.core.recall.usefulness import find_episode, note_served
from memvault.core.search.ranking import RANKER_VERSION
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import damage_warning
from memvault.core.vault.workspaces import require_readable, shared_with
from memvault.domain.claim import Claim
from memvault.domain.contract import OWNER_CONTRACT, Caller, Contract
from memvault.domain.engines import Engine
from memvault.domain.freshness import Freshness
from memvault.domain.memory_view import Considered, Disposition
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


@dataclass(frozen=True)
class QueryRun:
    """What the steps of a query have come to so far."""

    results: Sequence[Result] = ()
    selections: Sequence[Selection] = ()
    """One for each select step and workspace, in the order in which they ran."""
    set_aside: Sequence[Considered] = ()
    unfit: Sequence[Result] = ()
    over_budget: int = 0

    def followed_by(self, other: "QueryRun") -> "QueryRun":
        """Its own results, with the record of both."""
        return QueryRun(
            self.results,
            (*self.selections, *other.selections),
            (*self.set_aside, *other.set_aside),
            (*self.unfit, *other.unfit),
            self.over_budget + other.over_budget,
        )

    def ordered(self, by: str) -> "QueryRun":
        """The one place where results get their order. The stages before it only choose and score."""
        return replace(self, results=sorted(self.results, key=_ORDERS[by], reverse=True))


@dataclass(frozen=True)
class QueryRunner:
    """Runs the steps of a query, at the ledger position and clock of its context."""

    context: ReadContext
    explain: bool = False
    pinned: Sequence[Proposal] | None = None
    """A receipt's, which stand in for the engines. The gate checks them again."""

    def run(
        self, query: Query, at: At | None = None, half_life_days: float | None = None, selected: int = 0
    ) -> QueryRun:
        """A query that is combined with another takes its time and decay from it, unless it has its own.

        `selected` counts the selections that were made before it.
        """
        for step in query.steps:
            at = step if isinstance(step, At) else at
            half_life_days = step.half_life_days if isinstance(step, Decay) else half_life_days
        run = QueryRun()
        for step in query.steps:
            match step:
                case Select():
                    run = self._select(step, at or At(), half_life_days, selected)
                case Rank():
                    run = run.ordered(step.by)
                case Combine():
                    other = self.run(step.other, at, half_life_days, selected + len(run.selections))
                    run = self._combine(run.followed_by(other), other.results, step)
                case Resolve():
                    kept = [r for r in run.results if not any(rival.preferred for rival in r.conflicts)]
                    run = self._keep(run, kept, "the other side of its conflict is preferred")
                case Require():
                    kept = [result for result in run.results if result.status in step.statuses]
                    unfit = [result for result in run.results if result.status not in step.statuses]
                    run = replace(run, unfit=(*run.unfit, *unfit))
                    run = self._keep(run, kept, "its status does not suit this use")
                case Compose():
                    kept = list(_within_budget(run.results, step.budget_tokens))
                    run = replace(run, over_budget=run.over_budget + len(run.results) - len(kept))
                    run = self._keep(run, kept, "it did not fit in the budget")
        return run

    def _select(self, select: Select, at: At, half_life_days: float | None, selected: int) -> QueryRun:
        """Scores are absolute, so those of several workspaces can be merged."""
        context = self.context
        selectors = [
            Selector(context.vault, each, context.viewer(each, at, half_life_days), select, self.explain)
            for each in context.workspaces
        ]
        # The other engines start on all the workspaces before the index ranks the first.
        started = [(each, self._ask(each, number)) for number, each in enumerate(selectors, start=selected)]
        selections = [selector.run(collect) for selector, collect in started]
        run = QueryRun(
            results=[result for each in selections for result in each.results],
            selections=selections,
            set_aside=[considered for each in selections for considered in each.set_aside],
            unfit=[result for each in selections for result in each.unfit],
        ).ordered("relevance" if select.text or select.ids else "recency")
        return self._keep(run, run.results[: select.limit], "it ranked below the limit")

    def _ask(self, selector: Selector, number: int) -> Collect:
        if self.pinned is None:
            return ask_engines(selector.vault, selector.viewer, selector.workspace.name, selector.select)
        own = [each for each in self.pinned if each.selection == number]
        return lambda: {each.engine: EngineAnswer(EngineOutcome.ANSWERED, each.ids) for each in own}

    def _combine(self, run: QueryRun, others: Sequence[Result], step: Combine) -> QueryRun:
        if step.how == "union":
            own = {result.id for result in run.results}
            return replace(run, results=[*run.results, *(other for other in others if other.id not in own)])
        shared = {other.id for other in others}
        kept = [result for result in run.results if (result.id in shared) == (step.how == "intersection")]
        return self._keep(run, kept, f"it is not in the {step.how}")

    def _keep(self, run: QueryRun, kept: Sequence[Result], reason: str) -> QueryRun:
        kept_ids = {result.id for result in kept}
        dropped = (
            Considered(id=each.id, text=each.text, verdict=Disposition.LEFT_OUT, reason=reason)
            for each in run.results
            if self.explain and each.id not in kept_ids
        )
        return replace(run, results=kept, set_aside=(*run.set_aside, *dropped))


def _within_budget(results: Sequence[Result], budget_tokens: int) -> Iterator[Result]:
    for result in results:
        cost = estimate_tokens(result.text) + sum(estimate_tokens(rival.text) for rival in result.conflicts)
        if cost <= budget_tokens:
            budget_tokens -= cost
            yield result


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
    shared = shared_with(vault, caller.contract) if request.include_shared else ()
    context = ReadContext.open(vault, contract, (request.workspace, *shared))
    if context.permits_anything:
        context = context.with_models(embeds=True, reranks=wanted.is_deep)
    run = QueryRunner(context, request.explain).run(wanted)
    engines = _engine_reports(run.selections)
    withheld = _withheld_keys(context, run.results) if contract.names_withheld else ()
    return RecallReply(
        state=RecallState.RESTRICTED if withheld else _state(run),
        results=tuple(run.results),
        withheld=withheld,
        notices=tuple(_notices(context, run, engines, caller.contract, contract)),
        engines=engines,
        unmentioned=_unmentioned(context, run) if request.explain else None,
        considered=(*map(_served, run.results), *run.set_aside) if request.explain else None,
        receipt=_receipt(context, contract, wanted, run),
    )


def _receipt(context: ReadContext, contract: Contract, wanted: Query, run: QueryRun) -> Receipt:
    own, *shared = (each.name for each in context.workspaces)
    return Receipt(
        workspace=own,
        shared=tuple(shared),
        query=wanted,
        position=context.head.position,
        chain_hash=context.head.hash.hex(),
        clock=context.clock,
        contract=contract,
        ranker=RANKER_VERSION,
        embedder=context.embedder,
        reranker=context.reranker,
        proposals=tuple(
            Proposal(selection=number, engine=engine, ids=tuple(answer.ids))
            for number, selection in enumerate(run.selections)
            for engine, answer in selection.answers.items()
            if answer.ids
        ),
        results=tuple(result.id for result in run.results),
    )


def _engine_reports(selections: Sequence[Selection]) -> tuple[EngineReport, ...]:
    """One for each engine, however often it was asked. A single miss shows."""
    reports = []
    for engine in Engine:
        if answers := [each.answers[engine] for each in selections if engine in each.answers]:
            shown = sorted(answers, key=lambda answer: answer.outcome is not EngineOutcome.ANSWERED)[-1]
            proposed = sum(len(answer.ids) for answer in answers)
            if engine is Engine.LOCAL:
                proposed = sum(len(each.ranking.hits) for each in selections)
            reports.append(
                EngineReport(engine=engine, outcome=shown.outcome, detail=shown.detail, proposed=proposed)
            )
    return tuple(reports)


def _notices(
    context: ReadContext, run: QueryRun, engines: Sequence[EngineReport], held: Contract, used: Contract
) -> Iterator[str]:
    """What limited an answer. `used` is the contract that the caller holds, narrowed to the use."""
    if not context.permits_anything:
        nothing = "Nothing" if used == OWNER_CONTRACT else "Nothing for this token and use"
        yield f"{nothing} is stored in the workspace {context.workspaces[0].name!r} yet."
    yield from context.notices
    for report in engines:
        if report.outcome is not EngineOutcome.ANSWERED:
            yield f"The engine `{report.engine}` gave no answer: {report.detail}."
    waiting = max(selection.ranking.without_vector for selection in run.selections)
    if context.embedder and waiting:
        yield f"{waiting} memories have no vector yet, and match by keyword only."
    if run.over_budget:
        yield f"{run.over_budget} result(s) did not fit in the budget."
    if run.unfit:
        yield f"{len(run.unfit)} result(s) are not fresh enough for this use."
    if not run.results and used.max_sensitivity != held.max_sensitivity:
        yield f"This use takes memory only up to {used.max_sensitivity} sensitivity."
    if context.vault.store.damage.findings().withheld and (warning := damage_warning(context.vault)):
        yield warning


def _unmentioned(context: ReadContext, run: QueryRun) -> tuple[str, ...]:
    """The words that none of the workspaces holds."""
    counts = Counter(word for selection in run.selections for word in selection.ranking.unmentioned)
    return tuple(word for word, count in counts.items() if count >= len(context.workspaces))


def _withheld_keys(context: ReadContext, served: Sequence[Result]) -> tuple[str, ...]:
    """Of claims alone, and only about a subject that the caller was just served: a guess finds nothing."""
    subjects = {result.claim.subject for result in served if result.claim}
    owners = ReadContext.open(context.vault, OWNER_CONTRACT, (each.name for each in context.workspaces))
    runner = QueryRunner(owners.at(context.head, context.clock))
    claims = (result for subject in subjects for result in runner.run(Query.select(subject=subject)).results)
    return tuple(sorted({each.claim.key for each in claims if each.claim and not context.permits(each.id)}))


def _state(run: QueryRun) -> RecallState:
    """The best result's, but a conflict among the first few must not hide behind the passage it came from."""
    results = run.results or run.unfit  # Their state says why the use gets nothing.
    if not results:
        return RecallState.CURRENT if run.over_budget else RecallState.NO_EVIDENCE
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
    return Considered(id=result.id, text=result.text, verdict=Disposition.SERVED, reason=reason)


@handles(REPLAY)
def replay(vault: OpenVault, caller: Caller, request: ReplayRequest) -> ReplayReply:
    receipt = request.receipt or _derivation_receipt(vault, caller, request)
    for workspace in (receipt.workspace, *receipt.shared):
        require_readable(vault, caller.contract, workspace)
    try:
        return _run_again(
            vault, caller, receipt, names_inputs=bool(request.receipt) or caller.contract.is_owner
        )
    except Damaged as damage:
        return ReplayReply(outcome=ReplayOutcome.INTEGRITY_UNKNOWN, detail=str(damage))


def _run_again(vault: OpenVault, caller: Caller, receipt: Receipt, *, names_inputs: bool) -> ReplayReply:
    head = vault.ledger.head(receipt.position)
    if (head.position, head.hash.hex()) != (receipt.position, receipt.chain_hash):
        detail = "This ledger does not hold the receipt's position."
        return ReplayReply(outcome=ReplayOutcome.INTEGRITY_UNKNOWN, detail=detail)
    # The receipt is the caller's own text, so its contract can only narrow what the caller may see today.
    contract = caller.contract.within(receipt.contract)
    context = ReadContext.open(vault, contract, (receipt.workspace, *receipt.shared)).at(head, receipt.clock)
    context = context.with_models(embeds=bool(receipt.embedder), reranks=bool(receipt.reranker))
    needed = (receipt.ranker, receipt.embedder, receipt.reranker)
    if needed != (RANKER_VERSION, context.embedder, context.reranker):
        detail = "It needs ranker {}, embedder {} and reranker {}.".format(*(n or "none" for n in needed))
        return ReplayReply(outcome=ReplayOutcome.UNAVAILABLE_MODELS, detail=detail)
    if lost := [memory_id for memory_id in receipt.results if not context.permits(memory_id)]:
        named = ", ".join(lost) if names_inputs else "some of its inputs"
        return ReplayReply(outcome=ReplayOutcome.MISSING_INPUTS, detail=f"No longer to be had: {named}.")
    results = tuple(QueryRunner(context, pinned=receipt.proposals).run(receipt.query).results)
    if tuple(result.id for result in results) == receipt.results:
        detail = "The same memories, in the same order."
        return ReplayReply(outcome=ReplayOutcome.EXACT, detail=detail, results=results)
    detail = "Other memories, or another order."
    return ReplayReply(outcome=ReplayOutcome.MISMATCH, detail=detail, results=results)


def _derivation_receipt(vault: OpenVault, caller: Caller, request: ReplayRequest) -> Receipt:
    require_readable(vault, caller.contract, request.workspace)
    memory = find_memory(open_viewer(vault, caller.contract, request.workspace), request.id or "").record
    if not isinstance(memory, Claim) or memory.derivation is None:
        raise InvalidInput(f"id: {request.id} is not a derived claim, so it has no query to run again.")
    return memory.derivation.receipt
