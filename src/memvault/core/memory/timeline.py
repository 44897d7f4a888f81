"""How the claims of one subject and key stand to each other. Arrival order only breaks ties."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from memvault.domain.claim import Claim, Dispute
from memvault.domain.classification import Reliability
from memvault.domain.freshness import Freshness
from memvault.domain.names import Cardinality, plain_value

_OPEN = datetime.max.replace(tzinfo=UTC)


@dataclass(eq=False)
class _Span:
    """The stretch of valid time in which one claim holds, while its slot is arranged."""

    id: str
    claim: Claim
    value: str
    end: datetime
    served_from: datetime
    superseded_by: str | None = None
    merged_into: "_Span | None" = None
    agreeing: list["_Span"] = field(default_factory=list)
    """Earlier claims of the same value that were still in force when this one began."""
    opposing: list["_Span"] = field(default_factory=list)
    """Those of another value that it could not supersede."""
    supporters: list[str] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)


def arrange(
    claims: Mapping[str, Claim], declared: Cardinality | None, is_as_open: Callable[[Claim, Claim], bool]
) -> dict[str, dict[str, Any]]:
    """For each claim, the fields that follow from the others."""
    spans = [_span(claim_id, claim) for claim_id, claim in claims.items()]
    standing = sorted((span for span in spans if not span.claim.withdrawal), key=_order)
    in_force: list[_Span] = []
    for span in standing:
        in_force = [earlier for earlier in in_force if earlier.end > span.claim.valid_from]
        _meet(span, in_force, declared)
        in_force.append(span)
    for span in standing:  # Only now is every end known.
        _open_disputes(span, is_as_open)
        _merge(span, is_as_open)
    return {span.id: _fields(span) for span in spans}


def supersedes(later: Claim, holders: Sequence[Claim]) -> bool:
    """Whether `later` takes the place of earlier claims of one value, or only conflicts with them."""
    if not later.by_owner and any(holder.valid_from == later.valid_from for holder in holders):
        return False
    strength = later.reliability.rank
    # The owner's own word is not outranked by a correction that the owner made before it.
    is_owners_word = later.by_owner and strength >= Reliability.DIRECT_NOTE.rank
    return all(
        strength >= holder.reliability.rank
        or (is_owners_word and holder.reliability is Reliability.OWNER_CORRECTION)
        for holder in holders
    )


def _span(claim_id: str, claim: Claim) -> _Span:
    span = _Span(claim_id, claim, plain_value(claim.value), claim.own_end or _OPEN, claim.valid_from)
    if (replacement := claim.replacement) and replacement.is_certain and replacement.at < span.end:
        span.end, span.superseded_by = replacement.at, replacement.by
    span.end = max(span.end, claim.valid_from)
    return span


def _order(span: _Span) -> tuple[Any, ...]:
    """At one instant, the strongest source stands first and the owner has the last word."""
    claim = span.claim
    return (
        claim.valid_from,
        claim.by_owner,
        0 if claim.by_owner else -claim.reliability.rank,
        claim.learned_at,
        span.id,
    )


def _meet(span: _Span, in_force: Sequence[_Span], declared: Cardinality | None) -> None:
    by_value = defaultdict(list)
    for earlier in in_force:
        by_value[earlier.value].append(earlier)
    in_doubt = span.claim.may_coexist and declared is None and not span.claim.by_owner
    for earlier in by_value.pop(span.value, []):
        if earlier.id not in span.claim.grounds and _is_better_put(span.claim, earlier.claim):
            earlier.end, earlier.superseded_by = span.claim.valid_from, span.id
        else:
            span.agreeing.append(earlier)
    for holders in () if declared is Cardinality.MULTI else by_value.values():
        if not in_doubt and supersedes(span.claim, [holder.claim for holder in holders]):
            for holder in holders:
                holder.end, holder.superseded_by = span.claim.valid_from, span.id
        else:
            span.opposing += holders


def _is_better_put(later: Claim, earlier: Claim) -> bool:
    """The same value, but the later claim is the one to serve: it is sound, or the owner spelt it anew."""

    def is_shaky(claim: Claim) -> bool:
        return claim.expires_at is not None or Freshness.NEEDS_REVIEW in claim.conditions

    respelt = later.by_owner and later.value != earlier.value
    return (respelt or (is_shaky(earlier) and not is_shaky(later))) and supersedes(later, [earlier])


def _open_disputes(span: _Span, is_as_open: Callable[[Claim, Claim], bool]) -> None:
    start = span.claim.valid_from
    for holder in span.opposing:
        end = min(span.end, holder.end)
        if end <= start:
            continue
        # A model's claim is only shown beside the one that it disputes, unless a caller would get neither.
        if not span.claim.by_owner and is_as_open(holder.claim, span.claim):
            span.served_from = max(span.served_from, end)
        if holder.merged_into is None or holder.served_from < holder.end:
            span.disputes.append(
                Dispute(other=holder.id, starts_at=start, ends_at=_closed(end), is_challenger=True)
            )
            holder.disputes.append(
                Dispute(other=span.id, starts_at=start, ends_at=_closed(end), is_challenger=False)
            )


def _merge(span: _Span, is_as_open: Callable[[Claim, Claim], bool]) -> None:
    """A value is served once: a restatement supports the served claim, and takes over if that ends."""
    for earlier in span.agreeing:
        is_covered = earlier.served_from <= span.served_from < min(earlier.end, span.end)
        if is_covered and is_as_open(earlier.claim, span.claim):  # Else some callers would get neither.
            span.served_from = earlier.end
            span.merged_into = span.merged_into or earlier
            earlier.supporters.append(span.id)


def _fields(span: _Span) -> dict[str, Any]:
    return {
        "valid_to": _closed(span.end),
        "served_from": span.served_from if span.served_from < span.end else None,
        "superseded_by": span.superseded_by,
        "merged_into": span.merged_into.id if span.merged_into else None,
        "supporters": tuple(span.supporters),
        "disputes": tuple(span.disputes),
    }


def _closed(end: datetime) -> datetime | None:
    return None if end == _OPEN else end
