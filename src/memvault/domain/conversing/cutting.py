"""Cutting a message so that each fact is a memory of its own, and can end without taking another along."""

import re
from collections.abc import Callable, Iterator, Sequence

from memvault.domain.conversation import MemoryType, Verdict
from memvault.domain.prose import sentences

JOINED_CHARS_MAX = 600

# Grammar only: where a clause can begin, and which one leans on another.
_SPEAKER = r"(?:I|my|we|our|je|j|mon|ma|mes|nous|notre)\b"
_NEXT_CLAUSE = re.compile(
    rf"(?<=\s)(?:(?:and|but|et|mais) (?={_SPEAKER}|(?:am|work|live|drive)\b)|(?<=[,;] )(?={_SPEAKER}))",
    re.IGNORECASE,
)
_IS_A_CLAUSE = re.compile(r"\b(?:I|we|is|are|je|j|nous|est|sont)\b.* \w|'s \w", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|when|unless|suppose|imagine|pretend|si|quand)\b|\?", re.IGNORECASE)
_GOES_ON = re.compile(r"\s*(?:he|she|it|they|his|her|its|their|that|elles?|ils)\b[^?]*$", re.IGNORECASE)


def clauses(text: str, lasts: Callable[[str], bool]) -> list[str]:
    """Pieces that join back into the text. A sentence is cut only beside a clause that lasts."""
    return [clause for sentence in sentences(text) for clause in _clauses_of(sentence, lasts)]


def _clauses_of(sentence: str, lasts: Callable[[str], bool]) -> Iterator[str]:
    start = 0
    for joint in () if _CONDITION.search(sentence) else _NEXT_CLAUSE.finditer(sentence):
        left, right = sentence[start : joint.start()], sentence[joint.start() :]
        if _IS_A_CLAUSE.search(left) and (lasts(left) or lasts(right)):
            yield left
            start = joint.start()
    yield sentence[start:]


def runs(pieces: Sequence[str], verdicts: Sequence[Verdict]) -> list[list[int]]:
    """The indexes of the pieces that stay together."""
    found: list[list[int]] = []
    for index, (piece, verdict) in enumerate(zip(pieces, verdicts, strict=True)):
        has_room = found and sum(len(pieces[each]) for each in (*found[-1], index)) <= JOINED_CHARS_MAX
        if has_room and _belongs_with(verdicts[found[-1][0]], piece, verdict):
            found[-1].append(index)
        else:
            found.append([index])
    return found


def _belongs_with(before: Verdict, piece: str, verdict: Verdict) -> bool:
    if verdict.subject:
        return False
    if _GOES_ON.match(piece) and before.type is not MemoryType.CHATTER:  # Alone, it would name no one.
        return verdict.importance <= before.importance or not before.subject
    return verdict.type is before.type and not verdict.type.is_standing and not before.subject
