"""The select step in one workspace: the gate, then the engines, then the ledger for the finalists.

The latest word wins: whatever has replaced a hit is put before it, however the link was made.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.sentence_pairs import is_replaced_for
from memvault.core.memory.views import Viewer
from memvault.core.recall.api import Result, ScoreBreakdown
from memvault.core.recall.context import QueryModels, no_vector
from memvault.core.recall.engines import Answers, Fusion
from memvault.core.recall.filters import Sieve, quotes_all_of
from memvault.core.recall.usefulness import usefulness_of
from memvault.core.search.gate import Allowed
from memvault.core.search.ranking import SCORE_DECIMALS, Hit, Ranking, rank
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.engines import Effort, Engine
from memvault.domain.entry import Entry, Record
from memvault.domain.fields import RESULTS_MAX
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.memory_view import Considered, Verdict
from memvault.domain.names import TypeStage, plain_name
from memvault.domain.outcomes import Fold, Usefulness
from memvault.domain.query import Select

UPDATE_MARGIN = 0.001

SPARE_HITS = 5
"""Taken beyond the limit, to fill the places of those that are merged."""
DUPLICATES_CITED = 4


def latest_first(
    viewer: Viewer, question: str, hits: Sequence[Hit], is_served: Callable[[Entry[Memory]], bool]
) -> list[Hit]:
    """`hits` may hold what has ended, which only leads to its successor."""
    own, placed = {hit.memory: hit for hit in hits}, dict[str, Hit]()
    for hit in hits:
        entry = viewer.ledger.at_any(MEMORY_KINDS, hit.position)
        later = [each for each in _later_words(viewer, entry, question) if is_served(each)] if entry else []
        for steps, each in reversed(list(enumerate(later, start=1))):
            successor = own.get(each.subject) or Hit(each.subject, each.position, 0, {}, {}, ())
            placed.setdefault(each.subject, _above(successor, hit, steps))
        if entry and is_served(entry):
            placed.setdefault(hit.memory, hit)
    return list(placed.values())


def _later_words(viewer: Viewer, entry: Entry[Memory], question: str) -> Iterator[Entry[Memory]]:
    for later in viewer.later_words(entry):
        if not is_replaced_for(entry.record, question):
            return
        yield (entry := later)


def _above(successor: Hit, earlier: Hit, steps: int) -> Hit:
    score = round(earlier.score + steps * UPDATE_MARGIN, SCORE_DECIMALS)
    lift = round(successor.parts.get("update", 0) + score - successor.score, SCORE_DECIMALS)
    return replace(successor, score=score, parts=successor.parts | {"update": lift}, updates=earlier.memory)


@dataclass
class Selection:
    vault: OpenVault
    workspace: str
    viewer: Viewer
    models: QueryModels
    explain: bool
    ranking: Ranking = field(default_factory=lambda: Ranking([]))
    set_aside: list[Considered] = field(default_factory=list)
    unfit: list[Result] = field(default_factory=list)
    """The best of those whose status the select does not take."""
    proposed: dict[Engine, list[Entry[Memory]]] = field(default_factory=dict)
    """By the other engines, and allowed by the gate."""
    _placed_by: dict[str, Engine] = field(default_factory=dict)

    def run(self, select: Select, answers: Answers) -> list[Result]:
        gate, position = self.viewer.gate, self.viewer.position
        allowed = gate.allow(position, self.viewer.as_of).without(() if select.type else self._experimental())
        sieve = Sieve(self.viewer, select.statuses, self._has_any(Fold))
        if select.text is None:
            fit = (e for e in self._listed(select) if allowed.holds(e.position) and sieve.passes(e))
            results = [self._result(entry, None) for entry in islice(fit, select.limit)]
        else:
            results = self._search(select, select.text, allowed, sieve, answers)
        for entry, hit in islice(sieve.unfit.values(), select.limit):
            self.unfit.append(self._result(entry, hit))
            self._note(entry, Verdict.LEFT_OUT, "its status does not suit this use")
        return [self._with_duplicates(result, sieve.duplicates.get(result.id, ())) for result in results]

    def _search(
        self, select: Select, text: str, allowed: Allowed, sieve: Sieve, answers: Answers
    ) -> list[Result]:
        gate, position = self.viewer.gate, self.viewer.position
        ever = gate.allow(position, None) if self.explain else None
        searched = gate.allow(position, self.viewer.as_of, with_replaced=True)
        searched = searched.without(() if select.type else self._experimental())
        if select.ids or select.subject or select.key or select.type:
            positions = [entry.position for entry in self._listed(select)]
            allowed, searched = allowed.only(positions), searched.only(positions)
            ever = ever and ever.only(positions)
        embed = self.models.embed.get(self.workspace, no_vector)
        rerank = self.models.rerank.get(self.workspace) if select.effort is Effort.DEEP else None
        lift = self._lift if select.usefulness and self._has_outcomes else None
        with self.vault.precedence.in_turn():  # Not while waiting for the engines, which may be behind.
            self.ranking = sieve.ranked(
                searched,
                select.limit + SPARE_HITS,
                lambda among, count: rank(among, text, embed, count, rerank, lift),
            )
        if ever:
            self._explain_absent(allowed, rank(ever, text, embed, select.limit).hits)
        self.proposed = {engine: list(self._gated(ids, allowed, sieve)) for engine, ids in answers().items()}
        fusion = Fusion(select, self.ranking, self.proposed)
        hits, self._placed_by = fusion.hits(), fusion.placed_by
        with self.vault.precedence.in_turn():
            hits = latest_first(
                self.viewer, text, hits, lambda e: allowed.holds(e.position) and sieve.passes(e)
            )
            return list(self._serve(hits, select.limit))

    def _listed(self, select: Select) -> Sequence[Entry[Memory]]:
        """What a select names, apart from its text."""
        if select.ids is None:
            claims = self._claims(select)
            return sorted(claims, key=lambda entry: (entry.record.valid_from, entry.subject), reverse=True)
        ids = list(dict.fromkeys(select.ids))
        if select.subject or select.key or select.type:
            wanted = {entry.subject for entry in self._claims(select)}
            ids = [each for each in ids if each in wanted]
        return [entry for entry in map(self.viewer.find, ids) if entry]

    def _gated(self, ids: Sequence[str], allowed: Allowed, sieve: Sieve) -> Iterator[Entry[Memory]]:
        entries = map(self.viewer.find, dict.fromkeys(ids))
        passed = (entry for entry in entries if entry and allowed.holds(entry.position))
        return islice((e for e in passed if sieve.passes(e) and not sieve.is_folded_away(e)), RESULTS_MAX)

    @cached_property
    def _has_outcomes(self) -> bool:
        return self._has_any(Usefulness)

    def _has_any(self, kind: type[Record]) -> bool:
        """Most workspaces have none, and are spared a look-up for each memory."""
        return self.vault.ledger.last_of_kind(kind, self.vault.store.workspace_id(self.workspace)) > 0

    def _usefulness(self, memory_id: str) -> Usefulness | None:
        return (
            usefulness_of(self.vault.ledger, memory_id, self.viewer.position) if self._has_outcomes else None
        )

    def _lift(self, memory_id: str) -> float:
        """Having helped once is no reason to put forward what is now in doubt."""
        usefulness = self._usefulness(memory_id)
        if usefulness is None or usefulness.lift <= 0:
            return usefulness.lift if usefulness else 0
        entry = self.viewer.find(memory_id)
        return usefulness.lift if entry and self.viewer.status(entry) is Freshness.FRESH else 0

    def _with_duplicates(self, result: Result, duplicates: Sequence[Entry[Memory]]) -> Result:
        if not duplicates:
            return result
        for entry in duplicates:
            self._note(entry, Verdict.MERGED, f"it is a duplicate of {result.id}")
        further = (c for entry in duplicates[:DUPLICATES_CITED] for c in self.viewer.citations(entry.record))
        return result.model_copy(
            update={
                "citations": (*result.citations, *further),
                "duplicates": tuple(entry.subject for entry in duplicates),
            }
        )

    def _serve(self, hits: Sequence[Hit], limit: int) -> Iterator[Result]:
        found = [(hit, entry) for hit in hits if (entry := self._at(hit.position))]
        served = 0
        for hit, entry in found:
            if claim := next(
                (other for _, other in found[:limit] if quotes_all_of(other.record, entry)), None
            ):
                self._note(entry, Verdict.MERGED, f"the claim {claim.subject} quotes all of it")
            elif served == limit:
                self._note(entry, Verdict.LEFT_OUT, "it ranked below the limit")
            else:
                served += 1
                yield self._result(entry, hit)

    def _result(self, entry: Entry[Memory], hit: Hit | None) -> Result:
        return Result(
            **dict(self.viewer.view(entry)),
            workspace=self.workspace,
            score=hit.score if hit else 0,
            engine=self._placed_by.get(entry.subject, Engine.LOCAL),
            usefulness=self._usefulness(entry.subject),
            seems_to_update=hit.updates if hit else None,
            explanation=ScoreBreakdown(parts=hit.parts, signals=hit.signals, matched=hit.matched)
            if hit and self.explain
            else None,
        )

    def _claims(self, select: Select) -> Iterator[Entry[Claim]]:
        vocabulary = self.viewer.vocabulary
        subject, key = vocabulary.slot(select.subject or "", select.key or "")
        for claim_id, known in claims_in(
            self.vault, self.vault.store.workspace_id(self.workspace)
        ).claims.items():
            slot = vocabulary.slot(known.subject, known.key, claim_id)
            is_wanted = (
                subject in ("", slot[0])
                and key in ("", slot[1])
                and plain_name(select.type or known.type) == plain_name(known.type)
            )
            if is_wanted and (entry := self.vault.ledger.latest(Claim, claim_id, self.viewer.position)):
                yield entry

    def _experimental(self) -> list[int]:
        vocabulary = self.viewer.vocabulary
        types = [name for name, stage in vocabulary.types.items() if stage is TypeStage.EXPERIMENTAL]
        return [entry.position for name in types for entry in self._claims(Select(type=name))]

    def _explain_absent(self, allowed: Allowed, hits_of_any_time: Sequence[Hit]) -> None:
        for entry in filter(None, map(self._at, self.ranking.too_weak)):
            self._note(entry, Verdict.LEFT_OUT, "it is too far from the question")
        for entry in filter(None, (self._at(hit.position) for hit in hits_of_any_time)):
            if not allowed.holds(entry.position):
                self._note(entry, *_why_absent(self.viewer, entry))

    def _at(self, position: int) -> Entry[Memory] | None:
        return self.vault.ledger.at_any(MEMORY_KINDS, position)

    def _note(self, entry: Entry[Memory], verdict: Verdict, reason: str) -> None:
        if self.explain:
            self.set_aside.append(
                Considered(id=entry.subject, text=entry.record.text, verdict=verdict, reason=reason)
            )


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
        successor = view.replaced_by
        return (
            Verdict.LEFT_OUT,
            f"it was superseded by {successor}" if successor else "it was no longer valid",
        )
    if view.claim and view.claim.merged_into:
        return Verdict.MERGED, f"it says the same as {view.claim.merged_into}"
    if view.conflicts:
        return Verdict.LEFT_OUT, f"it disputes {view.conflicts[0].id}, and is shown only beside it"
    return (
        Verdict.LEFT_OUT,
        "its source is missing" if view.claim is None else "its type is experimental, or it is suspended",
    )
