"""A conversation's memories as one caller may see them now: through the gate, ranked and weighed."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from memvault.core.memory.views import open_viewer
from memvault.core.recall.context import QueryModels, query_models
from memvault.core.search.index import vector_model_of
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.conversation import Rating
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.memory_view import Citation
from memvault.features.conversations.api import ConversationMemory, MemoryState
from memvault.features.conversations.chat import Chat
from memvault.features.conversations.weights import Weighing, Weight, nearest_ended, weights_in

SUCCESSIONS_FOLLOWED = 8


class Memories:
    """What one conversation remembers, for one caller at one ledger position. Open it outside a write."""

    def __init__(self, chat: Chat) -> None:
        self.chat = chat
        self.viewer = open_viewer(chat.vault, chat.caller.contract.for_use(None), chat.workspace_name)
        self.current = self.viewer.gate.allow(self.viewer.position, self.viewer.as_of)
        self.messages = chat.progress().messages

    @cached_property
    def models(self) -> QueryModels:
        return query_models(self.chat.vault, vector_model_of(self.chat.vault, self.chat.workspace))

    def weighing(self, query: str) -> Weighing:
        """A question that an old fact would have answered is one for the fact that took its place."""
        vector, inherited = self._embed(query) if query else None, dict[int, float]()
        if query and self.current.count:
            ever = self.viewer.gate.allow(self.viewer.position, None)
            for position, cosine in nearest_ended(self.current, ever, vector):
                for heir in filter(None, map(self._heir_of, self.at([position]))):
                    inherited.setdefault(heir.position, cosine)
        return self._weighing(query, vector, inherited)

    def _heir_of(self, ended: Entry[Memory]) -> Entry[Memory] | None:
        """The current memory that took its place, perhaps by way of others."""
        for _ in range(SUCCESSIONS_FOLLOWED):
            successor = self._successor_of(ended.record, self.chat.rating(ended.subject))
            heir = self.viewer.find(successor) if successor else None
            if heir is None or self.current.holds(heir.position):
                return heir
            ended = heir
        return None

    def latest_first(self, entry: Entry[Memory]) -> list[Entry[Memory]]:
        """A memory, after those that have likely replaced it."""
        later = self.viewer.later_words(entry) if entry.record.replacement else []
        return [*(each for each in reversed(later) if self.current.holds(each.position)), entry]

    def _weighing(self, query: str, vector: bytes | None, inherited: dict[int, float]) -> Weighing:
        weights = weights_in(self.chat.vault, self.chat.workspace)
        return Weighing(self.current, weights, self.messages, query, vector, inherited)

    def nearest(self, text: str, count: int, *, standing: bool) -> Iterator[Entry[Memory]]:
        query = text.strip()
        weighing = self._weighing(query, self._embed(query) if query else None, {})
        return self.at(each.position for each in weighing.nearest(count, standing=standing))

    def cosine(self, one: str, other: str) -> float:
        """0 without the embedder."""
        a, b = (
            np.frombuffer(self._embed(text.strip()) or b"", np.int8).astype(float) for text in (one, other)
        )
        return float(a @ b / max(1.0, float(np.linalg.norm(a) * np.linalg.norm(b))))

    def at(self, positions: Iterable[int]) -> Iterator[Entry[Memory]]:
        """Of versions that the gate passed. One may have been purged since."""
        return filter(None, (self.chat.vault.ledger.at_any(MEMORY_KINDS, position) for position in positions))

    def newest_first(self) -> Iterator[Entry[Memory]]:
        return self.at(map(self.current.entry_position, self.current.passed.in_order[::-1]))

    def ever(self) -> list[int]:
        """The position of each memory that is or was true, the oldest wording first."""
        allowed = self.viewer.gate.allow(self.viewer.position, None)
        positions: list[int] = allowed.corpus.memories.position[allowed.version[allowed.mask]].tolist()
        return positions

    def is_current(self, memory_id: str) -> bool:
        entry = self.viewer.find(memory_id)
        return entry is not None and self.current.holds(entry.position)

    def view(self, entry: Entry[Memory], score: float | None = None) -> ConversationMemory:
        memory, rating = entry.record, self.chat.rating(entry.subject)
        return ConversationMemory(
            **vars(rating.verdict),
            id=entry.subject,
            text=memory.text,
            speaker=memory.speaker or rating.role,
            said_at=memory.said_at or memory.valid_from,
            message=rating.message or None,
            state=self._state(memory, rating),
            superseded_by=self._successor_of(memory, rating),
            citations=self._citations(memory),
            score=score,
        )

    def served(self, views: Iterable[ConversationMemory]) -> tuple[ConversationMemory, ...]:
        """Notes in the read log that the caller was shown these."""
        shown, vault = tuple(views), self.chat.vault
        vault.store.reads.add(self.chat.caller.id, {view.id for view in shown}, vault.clock())
        return shown

    def _successor_of(self, memory: Memory, rating: Rating) -> str | None:
        """Of one that stands, the likely one. Of one that was loaded as ended, only its rating tells."""
        if memory.replacement:
            return memory.successor or memory.replacement.by
        return memory.successor or (rating.superseded_by if memory.valid_to else None)

    def _citations(self, memory: Memory) -> tuple[Citation, ...]:
        """A message never moves, so there is no need to look up where each quote is now."""
        if any(evidence.source != self.chat.id for evidence in memory.evidence):
            return self.viewer.citations(memory)
        shown = self.chat.vault.store.snapshots.shown_sha256
        place = {"source": self.chat.source.record.label, "source_id": self.chat.id}
        return tuple(
            Citation(
                **place,
                snapshot=shown(self.chat.id, evidence.snapshot),
                locator=evidence.locator,
                quote=quote,
            )
            for evidence in memory.evidence
            for quote in memory.quotes(evidence)
        )

    def _state(self, memory: Memory, rating: Rating) -> MemoryState:
        if memory.has_ended(self.viewer.clock):
            return MemoryState.SUPERSEDED
        return MemoryState.ARCHIVED if Weight.of(rating).is_archived(self.messages) else MemoryState.CURRENT

    def _embed(self, text: str) -> bytes | None:
        return self.models.embed(text)
