"""Confidence as a Beta distribution. Only independent evidence moves it."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta

from memvault.domain.claim import Claim, Confidence
from memvault.domain.classification import Reliability
from memvault.domain.names import plain_value

PRIOR = 1.0
WEIGHT_BY_RELIABILITY = dict(zip(Reliability, (0.5, 1, 1.5, 2, 2.5, 3, 5, 8), strict=True))


def confidence(
    supporting: Iterable[Claim], opposing: Iterable[Claim], clock: datetime, half_life_days: float | None
) -> Confidence:
    """With a half-life, evidence fades back towards the prior as it ages."""

    def weight(claims: Iterable[Claim]) -> float:
        ages = ((claim, max(0, (clock - claim.valid_from) / timedelta(days=1))) for claim in claims)
        return sum(
            WEIGHT_BY_RELIABILITY[claim.reliability]
            * (0.5 ** (age / half_life_days) if half_life_days else 1)
            for claim, age in ages
        )

    witnesses = independent(supporting)
    alpha, beta = PRIOR + weight(witnesses), PRIOR + weight(independent(opposing))
    total = alpha + beta
    deviation = math.sqrt(alpha * beta / (total + 1)) / total
    return Confidence(
        alpha=round(alpha, 6),
        beta=round(beta, 6),
        mean=round(alpha / total, 6),
        deviation=round(deviation, 6),
        witnesses=len(witnesses),
    )


def independent(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each witness. A source repeating itself, a copied quote or an echo adds none."""
    heard: set[tuple[str, str]] = set()
    witnesses: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: (-claim.reliability.rank, claim.learned_at)):
        evidence = claim.evidence[0]
        typed = claim.by_owner and evidence.passage is None
        marks = {
            ("source", "owner" if typed else evidence.source),
            ("words", plain_value(evidence.excerpt or claim.text)),
        }
        is_echo = claim.reliability is Reliability.INFERENCE and bool(witnesses)
        if heard.isdisjoint(marks) and not is_echo:
            witnesses.append(claim)
        heard |= marks
    return witnesses
