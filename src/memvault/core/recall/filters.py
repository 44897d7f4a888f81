"""What must not take up a place in a ranking: memory unfit for its use, and folded duplicates.

A status takes a memory's sources, rivals and claims to work out, so it is no column of the index. Instead the
leaders are looked at, and the question is ranked again without those that fail, until none does.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from memvault.core.memory.views import Viewer
from memvault.core.search.gate import Allowed
from memvault.core.search.ranking import Hit, Ranking
from memvault.domain.claim import MEMORY_KINDS, RestsOn
from memvault.domain.entry import Entry
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.outcomes import Fold, likeness


@dataclass
class Sieve:
    viewer: Viewer
    statuses: Collection[Freshness] | None
    has_folds: bool
    unfit: dict[str, tuple[Entry[Memory], Hit | None]] = field(default_factory=dict)
    """By id, the best first."""
    duplicates: dict[str, list[Entry[Memory]]] = field(default_factory=dict)
    """By the id of the one that is served for them."""

    def ranked(self, allowed: Allowed, count: int, rank: Callable[[Allowed, int], Ranking]) -> Ranking:
        if self.statuses is None and not self.has_folds:
            return rank(allowed, count)
        first = ranking = rank(allowed, asked := count)
        while (failed := self._failing(ranking.hits)) & {hit.position for hit in ranking.hits[:count]}:
            allowed, asked = allowed.without(failed), 2 * asked  # Doubling keeps the rounds few.
            ranking = rank(allowed, asked)
        return replace(ranking, hits=ranking.hits[:count], unmentioned=first.unmentioned)

    def passes(self, entry: Entry[Memory], hit: Hit | None = None) -> bool:
        if self.statuses is None:
            return True
        if self.viewer.status(entry) not in self.statuses:
            self.unfit.setdefault(entry.subject, (entry, hit))
            return False
        # A passage that is nothing but an unfit claim's quote would say the same, and look fresh.
        return all(self.viewer.status(claim) in self.statuses for claim in self._claims_quoting(entry))

    def is_folded_away(self, entry: Entry[Memory]) -> bool:
        return any(entry.subject == each.subject for group in self.duplicates.values() for each in group)

    def _failing(self, hits: Sequence[Hit]) -> set[int]:
        """Their positions."""
        entries = ((self.viewer.ledger.at_any(MEMORY_KINDS, hit.position), hit) for hit in hits)
        # One that has been replaced only leads to its successor, which is looked at when it is served.
        found = [(entry, hit) for entry, hit in entries if entry and self._served.holds(entry.position)]
        kept = self._without_duplicates([entry for entry, hit in found if self.passes(entry, hit)])
        return {entry.position for entry, _ in found}.difference(entry.position for entry in kept)

    def _claims_quoting(self, passage: Entry[Memory]) -> Iterator[Entry[Memory]]:
        """Those that quote all of it, and that the gate would serve."""
        viewer = self.viewer
        for claim in filter(None, map(viewer.find, viewer.ledger.subjects_under(RestsOn, passage.subject))):
            if quotes_all_of(claim.record, passage) and self._served.holds(claim.position):
                yield claim

    @cached_property
    def _served(self) -> Allowed:
        return self.viewer.gate.allow(self.viewer.position, self.viewer.as_of)

    def _without_duplicates(self, entries: Sequence[Entry[Memory]]) -> Iterator[Entry[Memory]]:
        leaders: dict[Hashable, Entry[Memory]] = {}
        for entry in entries:
            if self.has_folds and self.viewer.ledger.latest(Fold, entry.subject, self.viewer.position):
                leader = leaders.setdefault((likeness(entry.record), self.viewer.status(entry)), entry)
                if leader is not entry:
                    own = self.duplicates.pop(entry.subject, [])
                    self.duplicates.setdefault(leader.subject, []).extend((entry, *own))
                    continue
            yield entry


def quotes_all_of(memory: Memory, passage: Entry[Memory]) -> bool:
    evidence = memory.evidence
    return len(evidence) == 1 and (evidence[0].passage, evidence[0].excerpt) == (
        passage.subject,
        passage.record.text,
    )
