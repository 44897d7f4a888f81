"""The memories that the provider is given to derive from: fresh ones, not too far from their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from memvault.app.deriving import Grounds
from memvault.app.outcomes.usefulness import helpful
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.freshness import Freshness
from memvault.domain.ids import IdKind, id_from_number
from memvault.domain.limits import RESULTS_MAX
from memvault.domain.query import Query, Select
from memvault.protocol.recall import Result

DERIVATIONS_MAX = 3
MEMORIES_READ = 20
SEEDS = 4
_FRESH = (Freshness.FRESH,)


@dataclass
class Material:
    vault: OpenVault
    caller: Caller
    workspace: str
    _too_deep: set[str] = field(default_factory=set)

    @property
    def notices(self) -> tuple[str, ...]:
        left_out = f"{len(self._too_deep)} claim(s) were left out, being {DERIVATIONS_MAX} derivations deep."
        return (left_out,) if self._too_deep else ()

    def about(self, topic: str, limit: int = MEMORIES_READ) -> list[Result]:
        return self._shallow(self._select(Select(text=topic, limit=limit)).answer.results)

    def to_dream_on(self) -> list[Result]:
        """The most useful memories and the newest, each with those nearest to it."""
        turns = zip_longest(
            helpful(self.vault, self.vault.store.workspace_id(self.workspace)), self._newest()
        )
        ids = tuple(dict.fromkeys(filter(None, chain.from_iterable(turns))))[:RESULTS_MAX]
        seeds = self._shallow(self._select(Select(ids=ids)).answer.results)[:SEEDS] if ids else []
        near = (each for seed in seeds for each in self.about(seed.text, MEMORIES_READ // SEEDS))
        return list({each.id: each for each in (*seeds, *near)}.values())[:MEMORIES_READ]

    def grounds(self, ids: Sequence[str]) -> Grounds | None:
        """Just these, if all are still fit. A query by id keeps no other memory's words in its receipt."""
        grounds = self._select(Select(ids=tuple(ids)))
        return grounds if len(grounds.answer.results) == len(ids) else None

    def _select(self, select: Select) -> Grounds:
        wanted = Query(steps=(select.model_copy(update={"statuses": _FRESH}),))
        return Grounds.of(self.vault, self.caller, self.workspace, wanted)

    def _newest(self) -> list[str]:
        viewer = open_viewer(self.vault, self.caller.contract, self.workspace)
        allowed = viewer.gate.allow(viewer.position, viewer.clock)
        numbers = allowed.corpus.memories.memory[allowed.version[allowed.passed.in_order[::-1][:RESULTS_MAX]]]
        return [id_from_number(IdKind.MEMORY, int(number)) for number in numbers]

    def _shallow(self, results: Sequence[Result]) -> list[Result]:
        self._too_deep |= {each.id for each in results if self._depth(each.id) >= DERIVATIONS_MAX}
        return [each for each in results if each.id not in self._too_deep]

    def _depth(self, memory_id: str) -> int:
        """How many derivations lie between a memory and its evidence, counted no further than the limit."""
        depth, level = 0, {memory_id}
        while depth < DERIVATIONS_MAX and (
            level := {given for each in level for given in self._inputs(each)}
        ):
            depth += 1
        return depth

    def _inputs(self, memory_id: str) -> list[str]:
        entry = self.vault.ledger.latest(Claim, memory_id)
        return entry.record.grounds if entry and entry.record.derivation else []
