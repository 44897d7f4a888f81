"""A memory as one line of an agent's context: its text, where it is from, and its id."""

from collections.abc import Iterator

from memvault.domain.framing import quoted
from memvault.domain.freshness import Freshness
from memvault.domain.prose import sentences, stems
from memvault.protocol.recall import Result

POINTER_CHARS_MAX = 320


def pointer_to(result: Result, prompt: str = "") -> str:
    citation = result.citations[0]
    place = "" if citation.locator.message else str(citation.locator)
    notes = _filled(
        result.speaker and f"said by {quoted(result.speaker, 40)}",
        quoted(f"{citation.source}, {place}" if place else citation.source, 160),
        result.status is not Freshness.FRESH and result.status,
        *(f"disputed by {quoted(rival.text, 120)}" for rival in result.conflicts[:1]),
    )
    text = quoted(_from_best_sentence(result.text, prompt), POINTER_CHARS_MAX)
    return f"- {text} ({'; '.join(notes)}) [{result.id}]"


def _from_best_sentence(text: str, prompt: str) -> str:
    """A long passage is cut short, and the cut must not take the part that was asked about."""
    if len(text) <= POINTER_CHARS_MAX:
        return text
    asked, own = stems(prompt), sentences(text)
    best = max(range(len(own)), key=lambda index: len(asked & stems(own[index])))
    return "… " * bool(best) + "".join(own[best:])


def _filled(*notes: object) -> Iterator[str]:
    return (str(note) for note in notes if note)
