"""The live subjects and keys: which names may be one, and which subjects may be two.

Nothing here changes anything. `rulings` does, once the owner has decided.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, groupby

from memvault.core.memory.api import (
    CENSUS,
    RECONCILE,
    CensusReply,
    Match,
    NearDuplicate,
    Reconciled,
    ReconcileReply,
    ReconcileRequest,
)
from memvault.core.memory.catalogue import live_names
from memvault.core.memory.views import open_viewer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.names import plain_name, plain_value
from memvault.domain.operation import WorkspaceRequest

LIKENESS_MIN = 0.75
BLOCK_NAMES_MAX = 200
SIMILAR_SHOWN = 5
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")
_NUMBER = re.compile(r"\d+")


@handles(RECONCILE)
def reconcile(vault: OpenVault, caller: Caller, request: ReconcileRequest) -> ReconcileReply:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    names = live_names(vault, vault.store.workspace_id(request.workspace), viewer.gate)
    subject = _reconcile(request.subject, viewer.vocabulary.subject(request.subject), names)
    keys = {key for each in names.values() for key in each}
    return ReconcileReply(
        subject=subject,
        key=_reconcile(request.key, viewer.vocabulary.key(request.key), keys) if request.key else None,
    )


@handles(CENSUS)
def census(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> CensusReply:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    names = live_names(vault, vault.store.workspace_id(request.workspace), viewer.gate)
    subjects = Counter({subject: sum(keys.values()) for subject, keys in names.items()})
    keys: Counter[str] = Counter()
    for each in names.values():
        keys.update(each)
    return CensusReply(
        subjects=dict(subjects.most_common()),
        keys=dict(keys.most_common()),
        similar_subjects=_pairs(subjects),
        similar_keys=_pairs(keys),
    )


def _reconcile(given: str, canonical: str, known: Collection[str]) -> Reconciled:
    if same := next((name for name in known if plain_name(name) == plain_name(canonical)), None):
        return Reconciled(match=Match.REUSE, name=same)
    similar = tuple(name for name, _ in similar_names(given, known)[:SIMILAR_SHOWN])
    return Reconciled(match=Match.UNCERTAIN if similar else Match.NEW, name=given, similar=similar)


def _pairs(claims_by_name: Mapping[str, int]) -> tuple[NearDuplicate, ...]:
    """In each pair, `other` is the name in wider use."""
    pairs = []
    for first, second, likeness in near_duplicates(claims_by_name):
        name, other = sorted((first, second), key=lambda each: (claims_by_name[each], len(each)))
        pairs.append(NearDuplicate(name=name, other=other, likeness=round(likeness, 3)))
    return tuple(sorted(pairs, key=lambda pair: -pair.likeness))


def likeness(first: str, second: str) -> float:
    """From 0 to 1: a slip of spelling, the same words in another order, a longer form, or initials."""
    plain_first, plain_second = plain_name(first), plain_name(second)
    if plain_first == plain_second:
        return 1
    if _NUMBER.findall(first) != _NUMBER.findall(second):  # `Server 1` is not a misspelt `Server 2`.
        return 0
    shorter, longer = sorted((_words(first), _words(second)), key=len)
    if set(shorter) == set(longer):
        return 0.95
    if len(longer) > 1 and shorter == ["".join(word[0] for word in longer)]:
        return 0.8
    if set(shorter) < set(longer) and len(longer) - len(shorter) == 1:
        return 0.78
    # What they share says nothing: `API team` and `web team` differ in all that matters.
    rest_of_shorter = "".join(word for word in shorter if word not in longer)
    rest_of_longer = "".join(word for word in longer if word not in shorter)
    return min(0.95, SequenceMatcher(None, rest_of_shorter, rest_of_longer).ratio())


def similar_names(name: str, known: Iterable[str]) -> list[tuple[str, float]]:
    blocks = _blocks(name)
    scored = ((other, likeness(name, other)) for other in known if not blocks.isdisjoint(_blocks(other)))
    return sorted((pair for pair in scored if pair[1] >= LIKENESS_MIN), key=lambda pair: (-pair[1], pair[0]))


def near_duplicates(names: Iterable[str]) -> Iterator[tuple[str, str, float]]:
    by_block = defaultdict(list)
    for name in sorted(names):
        for block in _blocks(name):
            by_block[block].append(name)
    pairs = {
        pair
        for block in by_block.values()
        if len(block) <= BLOCK_NAMES_MAX
        for pair in combinations(block, 2)
    }
    for first, second in sorted(pairs):
        if (score := likeness(first, second)) >= LIKENESS_MIN:
            yield first, second, score


def _words(name: str) -> list[str]:
    return [plain_name(word) for word in _WORD.findall(name)] or [plain_name(name)]


@lru_cache(maxsize=20_000)  # Each new subject is held against every known one.
def _blocks(name: str) -> frozenset[str]:
    """Only names that share one of these are compared, so that a census is not quadratic."""
    words = _words(name)
    initials = "".join(word[0] for word in words)
    return frozenset((*(word[:3] for word in words), *(word[-3:] for word in words), initials[:3]))


def flips(claims: Sequence[Claim]) -> bool:
    """A value that was replaced and then came back, or two at one instant: the key may hold several."""
    ordered = sorted(claims, key=lambda claim: claim.valid_from)
    runs = [value for value, _ in groupby(plain_value(claim.value) for claim in ordered)]
    instants = {(claim.valid_from, plain_value(claim.value)) for claim in claims}
    return len(runs) > len(set(runs)) or len(instants) > len({claim.valid_from for claim in claims})


def second_entity(claims: Mapping[str, Claim], key_of: Mapping[str, str]) -> list[str]:
    """The claims of one subject that seem to be about something else of the same name.

    Sources that agree on a value form a camp. Two camps that disagree on two keys or more, at the same
    time, are likelier two things than one that changed.
    """
    camps: list[set[str]] = []
    sources_by_fact = defaultdict(set)
    for claim_id, claim in claims.items():
        sources_by_fact[key_of[claim_id], plain_value(claim.value)].add(claim.evidence[0].source)
    for sources in sources_by_fact.values():
        joined = [camp for camp in camps if camp & sources]
        camps = [*(camp for camp in camps if not camp & sources), sources.union(*joined)]
    members = [[i for i, claim in claims.items() if claim.evidence[0].source in camp] for camp in camps]
    for larger, smaller in combinations(sorted(members, key=lambda ids: (-len(ids), sorted(ids)))[:5], 2):
        shared_keys = {key_of[i] for i in larger} & {key_of[i] for i in smaller}
        if len(shared_keys) >= 2 and _overlap([claims[i] for i in larger], [claims[i] for i in smaller]):
            return sorted(smaller)
    return []


def _overlap(first: Sequence[Claim], second: Sequence[Claim]) -> bool:
    starts = [[claim.valid_from for claim in camp] for camp in (first, second)]
    return max(map(min, starts)) <= min(map(max, starts)) or any(claim.disputes for claim in second)
