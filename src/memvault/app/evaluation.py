"""Running a query at one pinned ledger position and clock. A recall is the shortest such query."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memvault.app.claims.vocabulary import vocabulary_of
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.budget import estimate_tokens
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.names import plain_name
from memvault.domain.query import At, Combine, Compose, Decay, Query, Rank, Resolve, Select
from memvault.projections.search.evidence import EmbedQuery
from memvault.projections.search.gate import Allowed, Gate
from memvault.projections.search.ranking import Hit, Ranking, rank
from memvault.protocol.recall import Considered, Result, ScoreBreakdown, Verdict

SPARE_HITS = 5
"""Taken beyond the limit, to fill the places of those that are merged."""

_ORDERS: dict[str, Callable[[Result], Any]] = {
    "relevance": lambda result: result.score,
    "confidence": lambda result: result.claim.confidence.mean if result.claim else 0,
    "recency": lambda result: result.valid_from,
    "reliability": lambda result: result.reliability.rank,
}


@dataclass
class Evaluation:
    vault: OpenVault
    workspace: str
    gate: Gate
    position: int
    clock: datetime
    embed: EmbedQuery
    explain: bool = False
    rankings: list[Ranking] = field(default_factory=list)
    set_aside: list[Considered] = field(default_factory=list)
    over_budget: int = 0

    def run(self, query: Query, at: At | None = None, half_life_days: float | None = None) -> list[Result]:
        """A query that is combined with another takes its time and decay from it, unless it has its own."""
        for step in query.steps:
            at = step if isinstance(step, At) else at
            half_life_days = step.half_life_days if isinstance(step, Decay) else half_life_days
        viewer = self._viewer(at or At(), half_life_days)
        results: list[Result] = []
        for step in query.steps:
            match step:
                case Select():
                    results = self._select(viewer, step)
                case Rank():
                    results = sorted(results, key=_ORDERS[step.by], reverse=True)
                case Combine():
                    results = self._combine(results, self.run(step.other, at, half_life_days), step)
                case Resolve():
                    kept = [r for r in results if not any(rival.preferred for rival in r.conflicts)]
                    results = self._keep(results, kept, "the other side of its conflict is preferred")
                case Compose():
                    kept = list(_within_budget(results, step.budget_tokens))
                    self.over_budget += len(results) - len(kept)
                    results = self._keep(results, kept, "it did not fit in the budget")
        return results

    def _viewer(self, at: At, half_life_days: float | None) -> Viewer:
        ledger = self.vault.ledger
        position = min(self.position, ledger.position_at(at.known_at)) if at.known_at else self.position
        clock = at.known_at or self.clock
        vocabulary = vocabulary_of(self.vault, self.workspace, position)
        return Viewer(ledger, self.gate, vocabulary, position, clock, at.as_of or clock, half_life_days)

    def _select(self, viewer: Viewer, select: Select) -> list[Result]:
        allowed = self.gate.allow(viewer.position, viewer.as_of)
        if select.text is None:
            claims = (entry for entry in self._claims(viewer, select) if allowed.holds(entry.position))
            newest = sorted(claims, key=lambda entry: (entry.record.valid_from, entry.subject), reverse=True)
            return [Result(**dict(viewer.view(entry)), score=0) for entry in newest[: select.limit]]
        ever = self.gate.allow(viewer.position, None) if self.explain else None
        if select.subject or select.key or select.type:
            positions = [entry.position for entry in self._claims(viewer, select)]
            allowed, ever = allowed.only(positions), ever and ever.only(positions)
        ranking = rank(allowed, select.text, self.embed, select.limit + SPARE_HITS)
        self.rankings.append(ranking)
        if ever:
            for weak in filter(
                None, (self.vault.ledger.at_any(MEMORY_KINDS, each) for each in ranking.too_weak)
            ):
                self._note(
                    weak.subject, weak.record.text, Verdict.LEFT_OUT, "it is too far from the question"
                )
            self._explain_absent(viewer, allowed, rank(ever, select.text, self.embed, select.limit).hits)
        return self._serve(viewer, ranking.hits, select.limit)

    def _serve(self, viewer: Viewer, hits: Sequence[Hit], limit: int) -> list[Result]:
        found = [
            (hit, entry) for hit in hits if (entry := self.vault.ledger.at_any(MEMORY_KINDS, hit.position))
        ]
        results: list[Result] = []
        for hit, entry in found:
            if claim := next(
                (other for _, other in found[:limit] if _quotes_all_of(other.record, entry)), None
            ):
                self._note(
                    entry.subject,
                    entry.record.text,
                    Verdict.MERGED,
                    f"the claim {claim.subject} quotes all of it",
                )
            elif len(results) == limit:
                self._note(entry.subject, entry.record.text, Verdict.LEFT_OUT, "it ranked below the limit")
            else:
                breakdown = (
                    ScoreBreakdown(parts=hit.parts, signals=hit.signals, matched=hit.matched)
                    if self.explain
                    else None
                )
                results.append(
                    Result(
                        **dict(viewer.view(entry)),
                        score=hit.score,
                        seems_to_update=hit.updates,
                        explanation=breakdown,
                    )
                )
        return results

    def _claims(self, viewer: Viewer, select: Select) -> Iterator[Entry[Claim]]:
        vocabulary = viewer.vocabulary
        subject, key = vocabulary.slot(select.subject or "", select.key or "")
        for claim_id, summary in self.vault.claims.of(self.workspace).claims.items():
            slot = vocabulary.slot(summary.subject, summary.key, claim_id)
            if subject in ("", slot[0]) and key in ("", slot[1]):
                entry = self.vault.ledger.latest(Claim, claim_id, viewer.position)
                if entry and plain_name(select.type or entry.record.type) == plain_name(entry.record.type):
                    yield entry

    def _combine(self, results: list[Result], others: list[Result], step: Combine) -> list[Result]:
        if step.how == "union":
            own = {result.id for result in results}
            return results + [other for other in others if other.id not in own]
        shared = {other.id for other in others}
        kept = [result for result in results if (result.id in shared) == (step.how == "intersection")]
        return self._keep(results, kept, f"it is not in the {step.how}")

    def _explain_absent(self, viewer: Viewer, allowed: Allowed, hits_of_any_time: Sequence[Hit]) -> None:
        for hit in hits_of_any_time:
            entry = self.vault.ledger.at_any(MEMORY_KINDS, hit.position)
            if entry and not allowed.holds(hit.position):
                self._note(entry.subject, entry.record.text, *_why_absent(viewer, entry))

    def _keep(self, results: Sequence[Result], kept: list[Result], reason: str) -> list[Result]:
        kept_ids = {result.id for result in kept}
        for result in results:
            if result.id not in kept_ids:
                self._note(result.id, result.text, Verdict.LEFT_OUT, reason)
        return kept

    def _note(self, memory_id: str, text: str, verdict: Verdict, reason: str) -> None:
        if self.explain:
            self.set_aside.append(Considered(id=memory_id, text=text, verdict=verdict, reason=reason))


def _quotes_all_of(memory: Memory, passage: Entry[Memory]) -> bool:
    evidence = memory.evidence
    return len(evidence) == 1 and (evidence[0].passage, evidence[0].excerpt) == (
        passage.subject,
        passage.record.text,
    )


def _within_budget(results: Sequence[Result], budget_tokens: int) -> Iterator[Result]:
    for result in results:
        cost = estimate_tokens(result.text) + sum(estimate_tokens(rival.text) for rival in result.conflicts)
        if cost <= budget_tokens:
            budget_tokens -= cost
            yield result


def _why_absent(viewer: Viewer, entry: Entry[Memory]) -> tuple[Verdict, str]:
    view = viewer.view(entry)
    if view.withdrawal:
        return (
            Verdict.LEFT_OUT,
            "the owner corrected it" if view.withdrawal.corrected_by else "the owner retracted it",
        )
    if viewer.as_of < view.valid_from:
        return Verdict.LEFT_OUT, "it was not yet valid"
    if view.valid_to and view.valid_to <= viewer.as_of:
        successor = view.claim and view.claim.superseded_by
        return (
            Verdict.LEFT_OUT,
            f"it was superseded by {successor}" if successor else "it was no longer valid",
        )
    if view.claim and view.claim.merged_into:
        return Verdict.MERGED, f"it says the same as {view.claim.merged_into}"
    if view.conflicts:
        return Verdict.LEFT_OUT, f"it disputes {view.conflicts[0].id}, and is shown only beside it"
    return Verdict.LEFT_OUT, "its source is missing" if view.claim is None else "it is not in force"
