"""Replies as an agent reads them: short, cited, and with all stored text quoted inside a frame."""

from collections.abc import Iterable, Iterator, Sequence

from memvault.domain.framing import frame, quoted
from memvault.domain.phrasing import when
from memvault.protocol.memories import Citation, MemoryView
from memvault.protocol.sessions import EventView

CITATIONS_SHOWN = 3
SNAPSHOT_CHARS_SHOWN = 12


def served(heading: str, lines: Iterable[str], memories: Sequence[MemoryView]) -> str:
    """Capture drops the frame, so the ids stand outside it: by them an echo of these memories is known."""
    rivals = [rival.id for memory in memories for rival in memory.conflicts]
    ids = dict.fromkeys([memory.id for memory in memories] + rivals)
    return frame(heading, lines) + (f"\nMemory ids: {' '.join(ids)}" if ids else "")


def lines_of(memories: Iterable[MemoryView]) -> list[str]:
    return [line for memory in memories for line in memory_lines(memory)]


def memory_lines(memory: MemoryView) -> Iterator[str]:
    yield f"[{memory.id}] {quoted(memory.text)}"
    yield f"  {'; '.join(_standing(memory))}"
    for citation in memory.citations[:CITATIONS_SHOWN]:
        yield f"  {_cited(citation, memory.text)}"
    if (unshown := len(memory.citations) - CITATIONS_SHOWN) > 0:
        yield f"  and {unshown} more citation(s)"
    for rival in memory.conflicts:
        side = "preferred" if rival.preferred else "not preferred"
        yield f"  conflicts with [{rival.id}] {quoted(rival.text)} ({side}: {rival.rule})"
        yield from (f"    {_cited(citation, rival.text)}" for citation in rival.citations[:1])


def notes(notices: Iterable[str]) -> list[str]:
    return [f"Note: {quoted(notice)}" for notice in notices]


def withheld(keys: Sequence[str]) -> list[str]:
    return [f"Withheld from you: {listed(keys)}"] if keys else []


def event_line(event: EventView) -> str:
    marks = (
        f"[{event.id}] {event.kind}",
        event.tool and quoted(event.tool),
        event.command and quoted(event.command, 200),
        event.failed and "failed",
        event.pinned and "pinned",
        when(event.time),
        f"{event.tokens} tokens",
        event.offset and f"from offset {event.offset}",
    )
    return f"{', '.join(str(mark) for mark in marks if mark)}: {quoted(event.text)}"


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names)) or "none"


def _standing(memory: MemoryView) -> Iterator[str]:
    yield memory.status
    yield f"valid from {when(memory.valid_from)}" + (
        f" to {when(memory.valid_to)}" if memory.valid_to else ""
    )
    if memory.speaker:
        yield f"{'from the words of' if memory.claim else 'said by'} {quoted(memory.speaker)}"
    if claim := memory.claim:
        fields = f" {quoted(claim.subject)} {quoted(claim.key)} = {quoted(claim.value)}"
        yield claim.type + ("" if claim.value == memory.text else fields)
        if claim.superseded_by:
            yield f"superseded by [{claim.superseded_by}]"


def _cited(citation: Citation, text: str) -> str:
    place = str(citation.locator)
    parts = (
        f"source {quoted(citation.source)}",
        place and f"at {quoted(place)}",
        f"snapshot {citation.snapshot[:SNAPSHOT_CHARS_SHOWN]}",
        citation.quote != text and f"quote {quoted(citation.quote, 400)}",
    )
    return ", ".join(part for part in parts if part)
