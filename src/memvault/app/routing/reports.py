"""Telling the caller which engines answered."""

from collections import Counter
from collections.abc import Sequence

from memvault.domain.query import Engine, Proposal
from memvault.projections.search.ranking import Ranking
from memvault.protocol.recall import EngineOutcome, EngineReport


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
