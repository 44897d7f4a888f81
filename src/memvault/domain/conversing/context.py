"""The text that an app puts in its prompt: persona, world state, narrative time, then memories."""

from collections.abc import Iterable
from datetime import datetime

from memvault.domain.conversation import MemoryType, NarrativeTime, Persona, World
from memvault.domain.framing import frame, quoted
from memvault.domain.value import Value

HEADING = "Memories of this conversation, the most relevant first."
EARLIER = " (earlier: likely replaced since)"


def setting_blocks(persona: Persona | None, world: World | None, time: NarrativeTime | None) -> list[str]:
    given = {"persona": persona, "world-state": world, "narrative-time": time}
    return [_block(tag, value) for tag, value in given.items() if value]


def memory_line(kind: MemoryType, said_at: datetime, message: int | None, speaker: str, text: str) -> str:
    """The number tells which of two statements of one day came later."""
    return f"- [{kind}, {said_at.date()}{f' #{message}' if message else ''}] {speaker}: {quoted(text)}"


def context_text(setting: Iterable[str], lines: list[str]) -> str:
    return "\n".join([*setting, frame(HEADING, lines)] if lines else setting)


def _block(tag: str, value: Value) -> str:
    document = value.model_dump_json().replace("<", "\\u003c")  # So that no text can close the block.
    return f"<{tag}>{document}</{tag}>"
