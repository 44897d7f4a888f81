"""Whether anything bears on a question. Some row is always nearest; that alone is no answer."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from memvault.projections.search.gate import Allowed
from memvault.projections.search.signals import NO_VECTOR, KeywordMatch, match_meaning
from memvault.projections.search.tables import Column

EmbedQuery = Callable[[str], bytes | None]

COVERAGE_ENOUGH = 0.9
COVERAGE_ENOUGH_WITHOUT_VECTOR = 0.35
COVERAGE_WEIGHT = 0.2
CHANCE_AMONG_FEW = 0.25
CHANCE_PER_TENFOLD = 0.06
CHANCE_MAX = 0.48
BEYOND_DOUBT = 0.6
UNMENTIONED_COSINE_MIN = 0.17


def has_evidence(
    allowed: Allowed, keywords: KeywordMatch, cosine: Column, unmentioned: Sequence[str], embed: EmbedQuery
) -> bool:
    coverage = keywords.coverage
    if keywords.literals.any() or coverage.max() >= COVERAGE_ENOUGH:
        return True
    if coverage.max(where=cosine == NO_VECTOR, initial=0) >= COVERAGE_ENOUGH_WITHOUT_VECTOR:
        return True
    closeness = np.where(allowed.mask, cosine + COVERAGE_WEIGHT * coverage, NO_VECTOR)
    close = closeness >= _chance(allowed.count)
    if not close.any():
        return False
    mostly_unmentioned = 2 * len(unmentioned) >= len(keywords.holders)
    if not mostly_unmentioned or closeness.max() >= BEYOND_DOUBT or not coverage[close].all():
        return True
    # "Violin tuning" is close to "tuning the autoscaler" through one word. The others must be near too.
    return bool(match_meaning(allowed, embed(" ".join(unmentioned)))[close].max() >= UNMENTIONED_COSINE_MIN)


def _chance(rows: int) -> float:
    """The more rows there are, the closer the nearest comes to an unrelated question."""
    return min(CHANCE_AMONG_FEW + CHANCE_PER_TENFOLD * math.log10(rows), CHANCE_MAX)
