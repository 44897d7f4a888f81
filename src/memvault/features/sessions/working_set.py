"""Which of a session's events stay at hand, and the map that is made of them."""

from collections.abc import Callable, Sequence

from memvault.core.memory.dialogue.archive import marked_sentences
from memvault.domain.entry import Entry
from memvault.domain.events import OFFLOAD_TOKENS_MIN
from memvault.domain.exchange import LASTING, Label
from memvault.domain.framing import quoted
from memvault.domain.session import EventKind, Salience, SessionEvent
from memvault.text.prose import estimate_tokens

WORKING_TOKENS_MAX = 100_000
MAP_TOKENS_MAX = 3_900
MAP_BYTES_MAX = 9_000
"""Both agents refuse more than 10,000 bytes of context from a hook."""
LINE_CHARS_MAX = 240

Events = Sequence[Entry[SessionEvent]]
Sections = dict[str, list[str]]


def cost(event: SessionEvent) -> int:
    """An offloaded output is held by reference."""
    return min(event.tokens, OFFLOAD_TOKENS_MIN)


def working_set(events: Events, goal: str | None) -> list[Entry[SessionEvent]]:
    """Pins, the goal, open errors and decisions go in first, then the newest of the rest."""
    errors = {entry.subject for entry in open_errors(events)}

    def precedence(entry: Entry[SessionEvent]) -> tuple[int, ...]:
        event = entry.record
        lasts = any(mark.label in LASTING for mark in event.marks or ())
        return event.pinned, entry.subject == goal, entry.subject in errors, lasts, event.number

    kept, room = set(), WORKING_TOKENS_MAX
    for entry in sorted(events, key=precedence, reverse=True):
        if cost(entry.record) <= room:
            kept.add(entry.subject)
            room -= cost(entry.record)
    return [entry for entry in events if entry.subject in kept]


def open_errors(events: Events) -> list[Entry[SessionEvent]]:
    """Failures of commands that have not succeeded since, as they were or with fewer arguments."""
    failures: dict[tuple[str | None, tuple[str, ...]], Entry[SessionEvent]] = {}
    for entry in (each for each in events if each.record.kind is EventKind.TOOL):
        tool, words = entry.record.tool, tuple((entry.record.command or "").split())
        if entry.record.failed:
            failures[tool, words] = entry
        else:
            failures = {
                (other, theirs): failure
                for (other, theirs), failure in failures.items()
                if other != tool or theirs[:1] != words[:1] or not _operands(words) <= _operands(theirs)
            }
    return list(failures.values())


def _operands(words: Sequence[str]) -> set[str]:
    return {word for word in words if not word.startswith("-")}


def map_sections(events: Events, goal: str | None, text_of: Callable[[SessionEvent], str]) -> Sections:
    """Each line cites its event. Within a section, the newest come last."""

    def said(*labels: Label, among: Events = events) -> list[str]:
        return [_line(text, e) for e in among for text in marked_sentences(e.record, text_of, *labels)]

    prompts = [entry for entry in events if entry.record.kind is EventKind.PROMPT]
    replies = [entry for entry in events if entry.record.kind is EventKind.REPLY]
    commits = [entry for entry in events if Salience.COMMIT in entry.record.salience]
    last_edits = {path: entry for entry in events for path in entry.record.files}
    return {
        "Goal": [_line(text_of(e.record), e) for e in prompts if e.subject == goal or e is prompts[-1]],
        "Constraints": [
            *said(Label.RULE, Label.PERSONAL, Label.ONCE),
            *(_line(entry.record.gist, entry) for entry in events if entry.record.pinned),
        ],
        "Done": [
            _line(e.record.command or e.record.gist, e)
            for e in sorted((*replies, *commits), key=lambda e: e.record.number)
        ],
        "Decisions": said(Label.OFFER, Label.DECISION, Label.FACT, Label.GOTCHA),
        "Files": [
            _line(path, entry)
            for path, entry in sorted(last_edits.items(), key=lambda pair: pair[1].record.number)
        ],
        "Errors": [
            _line(f"{e.record.command or e.record.tool}: {e.record.gist}", e) for e in open_errors(events)
        ],
        "Next steps": said(Label.HANDOFF, among=[*prompts[-1:], *replies[-1:]]),
    }


def fitted(sections: Sections, tokens_max: int = MAP_TOKENS_MAX) -> list[str]:
    """The sections take turns, newest lines first, so that a long one cannot crowd out the others."""
    kept: Sections = {name: [] for name in sections}
    tokens, size = tokens_max - estimate_tokens(" ".join(sections)), MAP_BYTES_MAX
    for depth in range(1, max(map(len, sections.values()), default=0) + 1):
        for name, lines in sections.items():
            if (
                depth <= len(lines)
                and estimate_tokens(line := lines[-depth]) < tokens
                and len(line.encode()) < size
            ):
                kept[name].insert(0, line)
                tokens, size = tokens - estimate_tokens(line) - 1, size - len(line.encode()) - 1
    return [line for name, lines in kept.items() if lines for line in (f"{name}:", *lines)]


def _line(text: str, entry: Entry[SessionEvent]) -> str:
    return f"- {quoted(text, LINE_CHARS_MAX)} [{entry.subject}]"
