"""Takeaways as an agent is told them: one line for each matter, with the latest word first."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from memvault.core.memory.views import Viewer
from memvault.domain.claim import Claim
from memvault.domain.entry import Entry
from memvault.domain.exchange import Turn
from memvault.domain.framing import quoted
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.takeaway import Takeaway

EARLIER_SHOWN = 2


@dataclass
class Matter:
    """A memory that stands, and what the session model made of it."""

    entry: Entry[Memory]
    takeaway: Takeaway
    earlier: list["Matter"] = field(default_factory=list)
    """Those that it has likely replaced."""

    @property
    def ids(self) -> list[str]:
        return [each.entry.subject for each in (self, *self.earlier)]

    def line(self, *, with_echo: bool = True) -> str:
        earlier = sorted(self.earlier, key=lambda each: each.entry.record.valid_from, reverse=True)
        before = "".join(f" (earlier: {each.words(with_echo=False)})" for each in earlier[:EARLIER_SHOWN])
        return f"- {self.words(with_echo=with_echo)}{before}"

    def words(self, *, with_echo: bool) -> str:
        """The owner's, unless they are said to be the agent's."""
        memory = self.entry.record
        parts = {turn: e.excerpt or "" for turn, e in zip(self.takeaway.turns, memory.evidence, strict=False)}
        if Turn.PROMPT not in parts:
            return _restated(memory)
        offer = f"agent: {quoted(_bare(parts[Turn.BEFORE]))} owner: " if Turn.BEFORE in parts else ""
        echo = f" agent: {quoted(_bare(parts[Turn.REPLY]))}" if with_echo and Turn.REPLY in parts else ""
        return f"{offer}{quoted(_bare(parts[Turn.PROMPT]))}{echo}"


class StandingTakeaways:
    """The takeaways that one caller may be told now, of one workspace."""

    def __init__(self, viewer: Viewer, takeaways: dict[str, Entry[Takeaway]]) -> None:
        self.viewer = viewer
        self._takeaways = takeaways
        self._allowed = viewer.gate.allow(viewer.position, viewer.as_of)

    def matters(self, memory_ids: Iterable[str]) -> dict[str, Matter]:
        """The latest word on each matter, by the first id that led to it."""
        heads: dict[str, tuple[str, Matter]] = {}
        for entry in filter(None, map(self.viewer.find, memory_ids)):
            chain = (entry, *self.viewer.later_words(entry))
            if said := list(filter(None, map(self._said, chain))):
                _, head = heads.setdefault(said[-1].entry.subject, (entry.subject, said[-1]))
                head.earlier += (each for each in said[:-1] if each.entry.subject not in head.ids)
        return dict(heads.values())

    def _said(self, entry: Entry[Memory]) -> Matter | None:
        known = self._takeaways.get(entry.subject)
        if known is None or not self._allowed.holds(entry.position):
            return None
        status = self.viewer.status(entry)
        is_sound = status is Freshness.FRESH or (
            status is Freshness.STALE and self.viewer.replacement_of(entry)
        )
        return Matter(entry, known.record) if is_sound else None


def _restated(memory: Memory) -> str:
    """A note, the agent's own words, or a claim with the words that it rests on."""
    speaker = "agent: " if memory.speaker == "assistant" else ""
    if not isinstance(memory, Claim) or memory.is_verbatim or not memory.evidence[0].passage:
        return f"{speaker}{quoted(_bare(memory.text))}"
    quote = memory.evidence[0].excerpt or memory.text
    return quoted(memory.text) + ("" if quote == memory.text else f" from {speaker}{quoted(quote, 200)}")


def _bare(text: str) -> str:
    """Without the bullet that it had in its message."""
    return text.removeprefix("- ").removeprefix("* ")
