"""What the ranker knows of a wording besides its terms and vectors."""

import re
import zlib

from memvault.domain.claim import Claim
from memvault.domain.languages import is_in_another_language
from memvault.domain.memory import Memory
from memvault.domain.named_times import mentions_time
from memvault.projections.search.tables import Trait
from memvault.projections.search.terms import fold, name_term

_ASSISTANTS = frozenset(("assistant", "ai", "bot", "model", "chatgpt", "gpt", "claude", "codex", "gemini"))
_PROPERTY = re.compile(r"[\w -]+:")


def row_of(position: int, memory: Memory, words: int) -> tuple[int, ...]:
    evidence, speaker = memory.evidence[0], memory.speaker or ""
    is_message = evidence.locator.message is not None and not isinstance(memory, Claim)
    return (
        position,
        words,
        memory.message_parts,
        _number(speaker),
        name_term(speaker) if is_message else 0,
        _number(f"{evidence.source} {memory.session}") if is_message else 0,
        _number(evidence.locator.message or ""),
        _traits(memory, is_message=is_message),
    )


def _traits(memory: Memory, *, is_message: bool) -> int:
    locator, text = memory.evidence[0].locator, memory.text
    is_at_the_top = locator.lines is not None and locator.lines[0] == 2 and locator.section is None
    holds = {
        Trait.CLAIM: isinstance(memory, Claim) and not memory.is_a_sentence,
        Trait.ASKS: "?" in text or "？" in text,
        Trait.MENTIONS_TIME: is_message and mentions_time(fold(text)),
        Trait.DATED: memory.said_at,
        Trait.BY_ASSISTANT: is_message and (memory.speaker or "").lower() in _ASSISTANTS,
        Trait.FRONT_MATTER: is_at_the_top and not isinstance(memory, Claim) and _PROPERTY.match(text),
        Trait.NOT_ENGLISH: is_in_another_language(text),
    }
    return sum(trait for trait, held in holds.items() if held)


def _number(name: str) -> int:
    return zlib.crc32(name.encode()) or 1
