"""The select step in one workspace: candidates, rank, filter, present.

The gate gives the candidates, the index ranks them while the other engines work, and only the finalists are
read from the ledger. The latest word wins: whatever has replaced a hit scores just above it, however the link
was made.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.sentence_pairs import is_replaced_for
from memvault.core.memory.views import Viewer
from memvault.core.recall.api import Result, ScoreBreakdown
from memvault.core.recall.context import OpenWorkspace
from memvault.core.recall.engines import Collect, EngineAnswer, fuse
from memvault.core.recall.filters import Duplicates, Filter, Filtered, Found, quotes_all_of
from memvault.core.recall.usefulness import usefulness_of
from memvault.core.search.gate import Allowed
from memvault.core.search.ranking import SCORE_DECIMALS, Hit, Ranking, rank
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.engines import Effort, Engine
from memvault.domain.entry import Entry, Record
from memvault.domain.fields import RESULTS_MAX
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.memory_view import Considered, Disposition
from memvault.domain.names import TypeStage, plain_name
from memvault.domain.outcomes import Fold, Usefulness
from memvault.domain.query import Select

UPDATE_MARGIN = 0.001

SPARE_HITS = 5
"""Taken beyond the limit, to fill the places of those that are merged."""
DUPLICATES_CITED = 4


class Selection(NamedTuple):
    """What one select step found in one workspace."""

    results: list[Result]
    unfit: list[Result]
    """The best of those whose status the select does not take."""
    set_aside: list[Considered]
    """Empty unless an explanation was asked for."""
    ranking: Ranking = Ranking([])
    answers: Mapping[Engine, EngineAnswer] = {}
    """With only the ids that passed the gate and the filter."""


@dataclass(frozen=True)
class Selector:
    """Carries out one select step in one workspace."""

    vault: OpenVault
    workspace: OpenWorkspace
    viewer: Viewer
    select: Select
    explain: bool

    def run(self, collect: Collect) -> Selection:
        allowed = self._candidates()
        if self.select.text is not None:
            return self._search(self.select.text, allowed, collect)
        listed = (Found(entry) for entry in self._named or () if allowed.holds(entry.position))
        served, unfit = self._filter.split(listed, self.select.limit)
        return self._present(served, unfit, duplicates={}, set_aside=[])

    def _search(self, text: str, allowed: Allowed, collect: Collect) -> Selection:
        with self.vault.precedence.in_turn():  # Not while waiting for the engines, which may be behind.
            ranking, unfit, duplicates = self._rank(text)
        absent = list(self._absent(text, allowed, ranking)) if self.explain else []
        answers = collect()
        proposed, unfit_proposals = self._gated(answers, allowed, duplicates)
        with self.vault.precedence.in_turn():
            found, unfit_updates = self._latest_first(text, fuse(self.select, ranking, proposed), allowed)
            served, cut = self._within_limit(found)
            selection = self._present(
                served, [*unfit, *unfit_proposals, *unfit_updates], duplicates, [*absent, *cut]
            )
        passed = {engine: [entry.subject for entry in entries] for engine, entries in proposed.items()}
        answers = {engine: answer._replace(ids=passed[engine]) for engine, answer in answers.items()}
        return selection._replace(ranking=ranking, answers=answers)

    # Candidates

    def _candidates(self, *, with_replaced: bool = False) -> Allowed:
        allowed = self.viewer.gate.allow(self.viewer.position, self.viewer.as_of, with_replaced=with_replaced)
        return self._among_named(allowed.without(self._experimental))

    def _among_named(self, allowed: Allowed) -> Allowed:
        if self.select.text is None or self._named is None:
            return allowed
        return allowed.only([entry.position for entry in self._named])

    @cached_property
    def _named(self) -> list[Entry[Memory]] | None:
        """What the select names apart from its text, or `None` if the text is all."""
        select = self.select
        names_claims = bool(select.subject or select.key or select.type)
        if select.ids is None and not names_claims and select.text is not None:
            return None
        if select.ids is None:
            return sorted(self._claims(select), key=lambda e: (e.record.valid_from, e.subject), reverse=True)
        ids = list(dict.fromkeys(select.ids))
        if names_claims:
            wanted = {entry.subject for entry in self._claims(select)}
            ids = [each for each in ids if each in wanted]
        return [entry for entry in map(self.viewer.find, ids) if entry]

    @cached_property
    def _experimental(self) -> list[int]:
        """The positions of claims that are served only to a select that names their type."""
        stages = {} if self.select.type else self.viewer.vocabulary.types
        types = [name for name, stage in stages.items() if stage is TypeStage.EXPERIMENTAL]
        return [entry.position for name in types for entry in self._claims(Select(type=name))]

    def _claims(self, select: Select) -> Iterator[Entry[Claim]]:
        vocabulary = self.viewer.vocabulary
        subject, key = vocabulary.slot(select.subject or "", select.key or "")
        for claim_id, known in claims_in(self.vault, self.workspace.id).claims.items():
            slot = vocabulary.slot(known.subject, known.key, claim_id)
            is_wanted = (
                subject in ("", slot[0])
                and key in ("", slot[1])
                and plain_name(select.type or known.type) == plain_name(known.type)
            )
            if is_wanted and (entry := self.vault.ledger.latest(Claim, claim_id, self.viewer.position)):
                yield entry

    # Ranking and filtering

    @cached_property
    def _kinds(self) -> set[type[Record]]:
        """Most workspaces have neither, and are spared a look-up for each memory."""
        return self.vault.ledger.kinds_in(self.workspace.id, among=(Fold, Usefulness))

    @cached_property
    def _filter(self) -> Filter:
        return Filter(self.viewer, self.select.statuses, folds_duplicates=Fold in self._kinds)

    def _rank(self, text: str) -> Filtered:
        select, models = self.select, self.workspace.models
        rerank = models.rerank if select.effort is Effort.DEEP else None
        lift = self._lift if select.usefulness and Usefulness in self._kinds else None
        return self._filter.ranked(
            self._candidates(with_replaced=True),
            select.limit + SPARE_HITS,
            lambda among, count: rank(among, text, models.embed, count, rerank, lift),
        )

    def _usefulness(self, memory_id: str) -> Usefulness | None:
        has_any = Usefulness in self._kinds
        return usefulness_of(self.vault.ledger, memory_id, self.viewer.position) if has_any else None

    def _lift(self, memory_id: str) -> float:
        """Having helped once is no reason to put forward what is now in doubt."""
        usefulness = self._usefulness(memory_id)
        if usefulness is None or usefulness.lift <= 0:
            return usefulness.lift if usefulness else 0
        entry = self.viewer.find(memory_id)
        return usefulness.lift if entry and self.viewer.status(entry) is Freshness.FRESH else 0

    def _gated(
        self, answers: Mapping[Engine, EngineAnswer], allowed: Allowed, duplicates: Duplicates
    ) -> tuple[dict[Engine, list[Entry[Memory]]], list[Found]]:
        """What each engine proposes that may be served, and the proposals whose status is unfit."""
        folded = {entry.subject for group in duplicates.values() for entry in group}
        proposed, unfit = {}, []
        for engine, answer in answers.items():
            entries = (self.viewer.find(each) for each in dict.fromkeys(answer.ids) if each not in folded)
            found = (Found(entry) for entry in entries if entry and allowed.holds(entry.position))
            passed, failed = self._filter.split(found, RESULTS_MAX)
            proposed[engine] = [each.entry for each in passed]
            unfit += failed
        return proposed, unfit

    def _latest_first(
        self, question: str, hits: Sequence[Hit], allowed: Allowed
    ) -> tuple[list[Found], list[Found]]:
        """Each hit after what has replaced it, and the unfit. One that has ended only leads on."""
        entries = self.viewer.read([hit.position for hit in hits])
        own, placed, unfit = {hit.memory: hit for hit in hits}, dict[str, Found](), []
        for hit in (each for each in hits if each.position in entries):  # It may have been purged since.
            entry = entries[hit.position]
            chain = (*_later_words(self.viewer, entry, question), entry)
            passed, failed = self._filter.split(Found(each) for each in chain if allowed.holds(each.position))
            later = [each.entry for each in passed if each.entry is not entry]
            for steps, each in reversed(list(enumerate(later, start=1))):
                successor = own.get(each.subject) or Hit(each.subject, each.position, 0, {}, {}, ())
                placed.setdefault(each.subject, Found(each, _above(successor, hit, steps)))
            if len(later) < len(passed):
                placed.setdefault(hit.memory, Found(entry, hit))
            unfit += failed
        return list(placed.values()), unfit

    def _within_limit(self, found: Sequence[Found]) -> tuple[list[Found], list[Considered]]:
        limit, served, cut = self.select.limit, list[Found](), []
        for each in found:
            quoting = (other for other, _ in found[:limit] if quotes_all_of(other.record, each.entry))
            if claim := next(quoting, None):
                cut += self._notes(
                    [each.entry], Disposition.MERGED, f"the claim {claim.subject} quotes all of it"
                )
            elif len(served) == limit:
                cut += self._notes([each.entry], Disposition.LEFT_OUT, "it ranked below the limit")
            else:
                served.append(each)
        return served, cut

    # Presenting

    def _present(
        self, served: list[Found], unfit: list[Found], duplicates: Duplicates, set_aside: list[Considered]
    ) -> Selection:
        distinct: dict[str, Found] = {}
        for each in unfit:
            distinct.setdefault(each.entry.subject, each)
        unfit = list(distinct.values())[: self.select.limit]
        notes = self._notes(
            (each.entry for each in unfit), Disposition.LEFT_OUT, "its status does not suit this use"
        )
        results = []
        for each in served:
            own = duplicates.get(each.entry.subject, ())
            results.append(self._result(each, own))
            notes += self._notes(own, Disposition.MERGED, f"it is a duplicate of {each.entry.subject}")
        return Selection(results, [self._result(each) for each in unfit], set_aside + notes)

    def _result(self, found: Found, duplicates: Sequence[Entry[Memory]] = ()) -> Result:
        entry, hit = found
        view = self.viewer.view(entry)
        further = (c for each in duplicates[:DUPLICATES_CITED] for c in self.viewer.citations(each.record))
        return Result(
            **dict(view) | {"citations": (*view.citations, *further)},
            workspace=self.workspace.name,
            score=hit.score if hit else 0,
            engine=hit.engine if hit else Engine.LOCAL,
            usefulness=self._usefulness(entry.subject),
            seems_to_update=hit.updates if hit else None,
            duplicates=tuple(each.subject for each in duplicates),
            explanation=ScoreBreakdown(parts=hit.parts, signals=hit.signals, matched=hit.matched)
            if hit and self.explain
            else None,
        )

    def _absent(self, text: str, allowed: Allowed, ranking: Ranking) -> Iterator[Considered]:
        """What came close, and what would have been found at another time."""
        ever = self._among_named(self.viewer.gate.allow(self.viewer.position, None))
        hits = rank(ever, text, self.workspace.models.embed, self.select.limit).hits
        untimely = [hit.position for hit in hits if not allowed.holds(hit.position)]
        entries = self.viewer.read([*ranking.too_weak, *untimely])
        too_weak = filter(None, map(entries.get, ranking.too_weak))
        yield from self._notes(too_weak, Disposition.LEFT_OUT, "it is too far from the question")
        for entry in filter(None, map(entries.get, untimely)):
            yield from self._notes([entry], *_why_absent(self.viewer, entry))

    def _notes(self, entries: Iterable[Entry[Memory]], verdict: Disposition, reason: str) -> list[Considered]:
        shown = entries if self.explain else ()
        return [Considered(id=e.subject, text=e.record.text, verdict=verdict, reason=reason) for e in shown]


def _later_words(viewer: Viewer, entry: Entry[Memory], question: str) -> Iterator[Entry[Memory]]:
    for later in viewer.later_words(entry):
        if not is_replaced_for(entry.record, question):
            return
        yield (entry := later)


def _above(successor: Hit, earlier: Hit, steps: int) -> Hit:
    score = round(earlier.score + steps * UPDATE_MARGIN, SCORE_DECIMALS)
    lift = round(successor.parts.get("update", 0) + score - successor.score, SCORE_DECIMALS)
    return replace(successor, score=score, parts=successor.parts | {"update": lift}, updates=earlier.memory)


def _why_absent(viewer: Viewer, entry: Entry[Memory]) -> tuple[Disposition, str]:
    view = viewer.view(entry)
    if view.withdrawal:
        return (
            Disposition.LEFT_OUT,
            "the owner corrected it" if view.withdrawal.corrected_by else "the owner retracted it",
        )
    if viewer.as_of < view.valid_from:
        return Disposition.LEFT_OUT, "it was not yet valid"
    if view.valid_to and view.valid_to <= viewer.as_of:
        successor = view.replaced_by
        return (
            Disposition.LEFT_OUT,
            f"it was superseded by {successor}" if successor else "it was no longer valid",
        )
    if view.claim and view.claim.merged_into:
        return Disposition.MERGED, f"it says the same as {view.claim.merged_into}"
    if view.conflicts:
        return Disposition.LEFT_OUT, f"it disputes {view.conflicts[0].id}, and is shown only beside it"
    return (
        Disposition.LEFT_OUT,
        "its source is missing" if view.claim is None else "its type is experimental, or it is suspended",
    )
