"""What must not take up a place in a ranking: memory unfit for its use, and folded duplicates.

A status takes a memory's sources, rivals and claims to work out, so it is no column of the index. Instead the
leaders are looked at, and the question is ranked again without those that fail, until none does.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from memvault.core.memory.views import Viewer
from memvault.core.search.gate import Allowed
from memvault.core.search.ranking import Hit, Ranking
from memvault.domain.entry import Entry
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.outcomes import Fold, likeness


class Found(NamedTuple):
    """A memory, and its hit if it was ranked."""

    entry: Entry[Memory]
    hit: Hit | None = None


Duplicates = Mapping[str, Sequence[Entry[Memory]]]
"""Folded passages, by the id of the one that is served for them."""


class Filtered(NamedTuple):
    """A ranking of what passed, and what was left out of it."""

    ranking: Ranking
    unfit: Sequence[Found]
    """The best first."""
    duplicates: Duplicates


@dataclass(frozen=True)
class Filter:
    """Tells the memories that suit a use from those that do not. With no `statuses`, all do."""

    viewer: Viewer
    statuses: Collection[Freshness] | None
    folds_duplicates: bool = False

    def passes(self, entry: Entry[Memory]) -> bool:
        return bool(self.split([Found(entry)])[0])

    def split(self, found: Iterable[Found], limit: int | None = None) -> tuple[list[Found], list[Found]]:
        """The first `limit` that pass, and those before them whose own status is unfit."""
        passed, unfit = [], []
        for each in found:
            if not self._suits(each.entry):
                unfit.append(each)
            # A passage that is nothing but an unfit claim's quote would say the same, and look fresh.
            elif self.statuses is None or all(map(self._suits, self._claims_quoting(each.entry))):
                passed.append(each)
                if len(passed) == limit:
                    break
        return passed, unfit

    def ranked(self, allowed: Allowed, count: int, rank: Callable[[Allowed, int], Ranking]) -> Filtered:
        first = ranking = rank(allowed, asked := count)
        if self.statuses is None and not self.folds_duplicates:
            return Filtered(ranking, unfit=(), duplicates={})
        unfit: list[Found] = []
        duplicates: Duplicates = {}
        while True:
            found = self._servable(ranking.hits)
            passed, newly_unfit = self.split(found)
            kept, duplicates = self._folded([each.entry for each in passed], duplicates)
            unfit += newly_unfit
            failed = {each.entry.position for each in found} - kept
            if failed.isdisjoint(hit.position for hit in ranking.hits[:count]):
                ranking = replace(ranking, hits=ranking.hits[:count], unmentioned=first.unmentioned)
                return Filtered(ranking, unfit, duplicates)
            allowed, asked = allowed.without(failed), 2 * asked  # Doubling keeps the rounds few.
            ranking = rank(allowed, asked)

    @cached_property
    def _served(self) -> Allowed:
        return self.viewer.gate.allow(self.viewer.position, self.viewer.as_of)

    def _servable(self, hits: Sequence[Hit]) -> list[Found]:
        """One that has been replaced only leads to its successor, which is looked at when it is served."""
        entries = self.viewer.read([hit.position for hit in hits if self._served.holds(hit.position)])
        return [Found(entries[hit.position], hit) for hit in hits if hit.position in entries]

    def _suits(self, entry: Entry[Memory]) -> bool:
        return self.statuses is None or self.viewer.status(entry) in self.statuses

    def _claims_quoting(self, passage: Entry[Memory]) -> Iterator[Entry[Memory]]:
        """Those that quote all of it, and that the gate would serve."""
        for claim in filter(None, map(self.viewer.find, self.viewer.resting_on(passage.subject))):
            if quotes_all_of(claim.record, passage) and self._served.holds(claim.position):
                yield claim

    def _folded(self, entries: Sequence[Entry[Memory]], known: Duplicates) -> tuple[set[int], Duplicates]:
        """The positions of those that stay, and `known` with the others added."""
        viewer, kept, duplicates = self.viewer, set(), dict(known)
        leaders: dict[Hashable, Entry[Memory]] = {}
        for entry in entries:
            leader = entry
            if self.folds_duplicates and viewer.ledger.latest(Fold, entry.subject, viewer.position):
                leader = leaders.setdefault((likeness(entry.record), viewer.status(entry)), entry)
            if leader is entry:
                kept.add(entry.position)
            else:
                own = duplicates.pop(entry.subject, ())
                duplicates[leader.subject] = (*duplicates.get(leader.subject, ()), entry, *own)
        return kept, duplicates


def quotes_all_of(memory: Memory, passage: Entry[Memory]) -> bool:
    evidence = memory.evidence
    return len(evidence) == 1 and (evidence[0].passage, evidence[0].excerpt) == (
        passage.subject,
        passage.record.text,
    )
