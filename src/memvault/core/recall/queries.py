"""Running a query at one pinned ledger position and clock. A recall is the shortest such query."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memvault.core.memory.catalogue import vocabulary_of
from memvault.core.memory.views import Viewer
from memvault.core.recall.api import Result
from memvault.core.recall.engines import Question, Replay, Router
from memvault.core.recall.models import QueryModels
from memvault.core.recall.selection import Selection
from memvault.core.search.gate import Gate
from memvault.core.search.ranking import Ranking
from memvault.core.vault.vault import OpenVault
from memvault.domain.memory_view import Considered, Verdict
from memvault.domain.query import At, Combine, Compose, Decay, Proposal, Query, Rank, Require, Resolve, Select
from memvault.text.prose import estimate_tokens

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
