"""The lines that a brief and pointers are made of: one for each matter, and the last session's handoff."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from memvault.core.memory.dialogue.archive import Dialogue, Messages, SessionMessage
from memvault.core.memory.dialogue.sessions import readable_sessions
from memvault.core.memory.views import Viewer, open_viewer
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import shared_with
from memvault.domain.agents import quoted
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller, Contract
from memvault.domain.entry import Entry
from memvault.domain.exchange import Label, Takeaway, Turn, sentences_of
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.session import Session
from memvault.features.sessions.working import open_errors
from memvault.models.risks import risks_in

EARLIER_SHOWN = 2

SESSIONS_LOOKED_AT = 3
EXCHANGES_LOOKED_AT = 3
"""What was left open before these has mostly been done since. A shorter session was only an errand."""
WORDS_CHARS_MAX = 320
ERRORS_MAX = 2
_SPEAKERS = {Turn.PROMPT: "owner", Turn.REPLY: "agent"}
_NOT_THE_TASK = (Label.ONCE, Label.PASTED, Label.IDEA)


@dataclass
class Audience:
    """The session that is to be told something, and what it may read. Each workspace is opened once."""

    vault: OpenVault
    caller: Caller
    workspace_name: str
    workspace: str
    session_id: str
    _viewers: dict[str, Viewer] = field(default_factory=dict, init=False)

    @cached_property
    def contract(self) -> Contract:
        return self.caller.contract.for_use(None)

    @cached_property
    def workspace_names(self) -> list[str]:
        """Its own, and then the shared ones."""
        return list(dict.fromkeys((self.workspace_name, *shared_with(self.vault, self.contract))))

    def viewer(self, workspace_name: str) -> Viewer:
        if workspace_name not in self._viewers:
            self._viewers[workspace_name] = open_viewer(self.vault, self.contract, workspace_name)
        return self._viewers[workspace_name]

    def other_sessions(self) -> Iterator[Entry[Session]]:
        """The most recently active first."""
        sessions = readable_sessions(self.vault, self.contract, self.workspace)
        return (each for each in sessions if each.subject != self.session_id)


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
        for entry in self.viewer.find_each(list(memory_ids)):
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


def handoff_lines(audience: Audience) -> list[str]:
    """Where the last session left off, in the owner's and the agent's own words."""
    fallback: list[str] = []
    for session in islice(
        (each for each in audience.other_sessions() if each.record.goal), SESSIONS_LOOKED_AT
    ):
        dialogue = Dialogue(audience.vault, session.subject)
        ending = _Ending(dialogue, audience.viewer(audience.workspace_name))
        heading = f"Left off on {session.record.last_event_at:%Y-%m-%d} (working_set_id {session.subject}):"
        if lines := ending.open_work():
            return [heading, *lines, *ending.errors()]
        if not fallback and (lines := [*ending.last_exchange(), *ending.errors()]):
            fallback = [heading, *lines]
        if len(dialogue.exchanges) >= EXCHANGES_LOOKED_AT:
            break
    return fallback


class _Ending:
    """The last exchanges of a session."""

    def __init__(self, dialogue: Dialogue, viewer: Viewer) -> None:
        self._dialogue = dialogue
        self._viewer = viewer
        self._last = dialogue.exchanges[-1] if dialogue.exchanges else {}

    def open_work(self) -> list[str]:
        for messages in reversed(self._dialogue.exchanges[-EXCHANGES_LOOKED_AT:]):
            marked = {turn: self._dialogue.marked(each, Label.HANDOFF) for turn, each in messages.items()}
            if line := self._line(messages, marked, 2 * WORDS_CHARS_MAX):
                return line
        return []

    def last_exchange(self) -> list[str]:
        """What was asked last and how the reply began, where nobody said what is left."""
        openings = {turn: self._task(turn, message) for turn, message in self._last.items()}
        return self._line(self._last, openings, WORDS_CHARS_MAX)

    def errors(self) -> list[str]:
        """Of the last exchange. An earlier one was mostly got round in another way."""
        asked = self._last.get(Turn.PROMPT)
        events = (entry.record for entry in open_errors(self._dialogue.events))
        texts = [
            f"{e.command}: {e.gist}" for e in events if e.command and not (asked and e.time < asked.time)
        ]
        harmless = (text for text in texts[-ERRORS_MAX:] if not risks_in(text))
        return [f"- failing: {quoted(text, WORDS_CHARS_MAX)}" for text in harmless]

    def _task(self, turn: Turn, message: SessionMessage) -> list[str]:
        """Its prose, without headings and lead-ins."""
        aside = self._dialogue.marked(message, *_NOT_THE_TASK)
        own = (
            each.text for each in sentences_of(turn, self._dialogue.text_of(message)) if not each.is_set_apart
        )
        return [text for text in own if not (text in aside or text.endswith(":") or text.startswith("#"))]

    def _line(self, messages: Messages, sentences: dict[Turn, list[str]], chars_max: int) -> list[str]:
        parts = []
        for turn, speaker in _SPEAKERS.items():
            sound = (each for each in sentences.get(turn, ()) if self._may_be_told(messages[turn], each))
            if text := _as_many_as_fit(sound, chars_max):
                parts.append(f"{speaker}: {quoted(text, chars_max)}")
        return [f"- {' '.join(parts)}"] if parts else []

    def _may_be_told(self, message: SessionMessage, sentence: str) -> bool:
        """Not if it was retracted, rejected or replaced. Unadmitted, it must at least look harmless."""
        passage = message.passage_of(sentence)
        if entry := passage and self._viewer.find(passage.subject):
            return self._viewer.status(entry) is Freshness.FRESH and not risks_in(sentence)
        return not (passage and passage.record.has_ended(self._viewer.clock)) and not risks_in(sentence)


def _as_many_as_fit(sentences: Iterable[str], chars_max: int) -> str:
    text = ""
    for sentence in sentences:
        if text and len(text) + len(sentence) >= chars_max:
            break
        text = f"{text} {sentence}".lstrip()
    return text
