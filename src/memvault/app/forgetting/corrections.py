"""Which of the owner's corrections would carry purged words on. Each is a source of its own."""

from collections.abc import Sequence

from memvault.domain.claim import Claim
from memvault.domain.memory import Memory


def carries_on(correction: Memory, correction_id: str, purged: Sequence[Memory], *, with_file: bool) -> bool:
    """`purged` are the versions of one memory, and `with_file` says that its whole source goes too.

    A passage's correction is then that file's text reworded, under that file's headings.
    """
    is_named = any(version.successor == correction_id for version in purged)
    if with_file and is_named and not isinstance(correction, Claim):
        return True
    # One that waits for review, or that holds only from a later time, is named by nothing.
    beside = [version for version in purged if is_named or _place(version) == _place(correction) != ()]
    quotes = (quote for version in beside for each in version.evidence for quote in version.quotes(each))
    return any(quote in correction.text for quote in quotes)


def _place(memory: Memory) -> tuple[str, ...]:
    """What a correction takes over from the memory that it corrects."""
    return (memory.subject, memory.key) if isinstance(memory, Claim) else memory.context
