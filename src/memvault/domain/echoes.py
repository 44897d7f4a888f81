"""Sentences in which an agent only says again what it was served. They are no evidence."""

import re
from collections.abc import Sequence

from memvault.domain.prose import folded, sentences, stems

ECHO_SHARE_MIN = 0.6
LEAD_IN_WORDS_MAX = 4

_FIGURE = re.compile(r"\b\d+\b")
_DENIAL = re.compile(r"\b(?:not|no longer|never|pas)\b|n't\b")


def without_echoes(text: str, served: Sequence[str]) -> list[str]:
    """The stretches of `text` between sentences that only say again one that the agent was served."""
    known = [(stems(sentence), _particulars(sentence)) for sentence in served]
    stretches = [""]
    for sentence in sentences(text):
        own, particulars = stems(sentence), _particulars(sentence)
        if any(_repeats(own, theirs) and particulars <= given for theirs, given in known):
            stretches.append("")
        else:
            stretches[-1] += sentence
    return [stretch.strip() for stretch in stretches if stretch.strip()]


def _repeats(own: frozenset[str], known: frozenset[str]) -> bool:
    """A few words may lead in, as "according to memory" does; more than that is news."""
    shared = len(own & known)
    return shared >= max(2, ECHO_SHARE_MIN * min(len(own), len(known))) and (
        len(own) - shared <= max(LEAD_IN_WORDS_MAX, shared)
    )


def _particulars(sentence: str) -> frozenset[str]:
    """A figure or a denial that the served sentence lacks makes it another statement."""
    plain = folded(sentence)
    return frozenset(_FIGURE.findall(plain)) | ({"not"} if _DENIAL.search(plain) else frozenset())
